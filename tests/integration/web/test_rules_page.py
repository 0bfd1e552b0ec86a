import pytest
from playwright.sync_api import expect

from dedup import Deduplicator
from tests.integration.people import weddings


@pytest.mark.parametrize(
    ("language", "sample", "accept", "measured", "data"),
    [
        ("en", "Check a sample", "Accept", "1 wrong of 3", "Usable"),
        ("pl", "Sprawdź próbkę", "Zaakceptuj", "Błędne: 1 z 3", "Przydatne"),
    ],
)
def test_an_admin_measures_a_rule_and_accepts_it(
    page, start, tmp_path, language, sample, accept, measured, data
):
    page = page.context.browser.new_page(locale=language)

    def press(key):
        # A key that comes at once is taken for the last case's.
        page.wait_for_timeout(1000)
        with page.expect_navigation():
            page.keyboard.press(key)

    with Deduplicator.connect(tmp_path / "store.db") as dedup:
        dedup.take(weddings(3))
        address = start("serve", "--db", tmp_path / "store.db").url
        page.goto(f"{address}/rules")
        rule = page.locator("#new_surname")
        with page.expect_navigation():
            rule.get_by_role("button", name=sample).click()
        for key in "nsudss":
            press(key)
        expect(rule).to_contain_text(measured)

        dedup.take(weddings(5))
        page.goto(f"{address}/review/queue?rule=new_surname")
        expect(page.locator("tbody tr")).to_have_count(2)
        page.goto(f"{address}/rules")
        rule.get_by_role("button", name=accept).click()
        expect(page.locator("main")).to_contain_text("2 → 0")
        with page.expect_navigation():
            page.get_by_role("button", name=accept).click()
        assert dedup.review.count() == 0

        page.goto(f"{address}/quality")
        expect(page.locator("main")).to_contain_text(data)
