"""The console shows what the first release stored, which has no codes and no undoers."""

from fastapi.testclient import TestClient

from dedup.entrypoints.web.app import create_app
from tests.upgrade.test_released_stores import dedup, first_release, saved  # noqa: F401


@first_release
def test_a_dead_letter_keeps_its_english_cause_and_decisions_are_listed(dedup):  # noqa: F811
    app = create_app(dedup, dedup.runner())
    console = TestClient(app, base_url="http://localhost", headers={"Accept-Language": "pl"})
    assert '<span lang="en">The status is none of sold' in console.get("/dead-letters").text
    numbers = {decision.number for decision in dedup.review.decisions()}
    assert console.get("/decisions").text.count("<tr>") == 1 + len(numbers)
