"""What a released version stored opens, whole, in this one."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import attrs
import psycopg
import pytest

from dedup import Deduplicator, Order, Unavailable
from tests.mirror import Mirror
from tests.upgrade.contents import contents_of
from tests.upgrade.make_store import ANNA, ERASED, EWA, SETTINGS, the_day_after

RELEASED = sorted(folder.name for folder in Path(__file__).parent.glob("[0-9]*"))
first_release = pytest.mark.parametrize("saved", RELEASED[:1], indirect=True)
later_releases = pytest.mark.parametrize("saved", RELEASED[1:], indirect=True)


@pytest.fixture(params=RELEASED)
def saved(request):
    return Path(__file__).with_name(request.param)


@pytest.fixture
def dedup(saved, new_database):
    url = analytics = new_database()
    if url.startswith("sqlite"):
        analytics = new_database()
        for name, target in (("store", url), ("analytics", analytics)):
            with closing(sqlite3.connect(target.removeprefix("sqlite:///"))) as connection:
                connection.executescript((saved / f"sqlite-{name}.sql").read_text("utf-8"))
    else:
        with psycopg.connect(url) as connection:
            connection.execute((saved / "postgresql.sql").read_text("utf-8"))
    settings = None if saved.name == RELEASED[0] else SETTINGS
    with Deduplicator.connect(
        url, settings=settings, analytics=analytics, clock=the_day_after
    ) as dedup:
        yield dedup


def as_it_was(now, then):
    """Without the fields that later releases have added."""
    if isinstance(then, dict):
        return {key: as_it_was(now[key], value) for key, value in then.items()}
    if isinstance(then, list):
        return [as_it_was(*pair) for pair in zip(now, then, strict=True)]
    return now


def test_everything_is_still_there(saved, dedup, request):
    own = saved / f"{request.node.callspec.params['new_database']}-contents.json"
    then = json.loads((own if own.exists() else saved / "contents.json").read_text("utf-8"))
    assert all(then.values())
    assert as_it_was(contents_of(dedup), then) == then


@first_release
def test_it_regroups_under_the_new_rules_with_its_ids_redirects_and_decisions(dedup):
    def kept():
        ids = range(1, 30)
        found = [customer and customer.id for customer in map(dedup.customer, ids)]
        return list(dedup.export()), found, dedup.review.decisions()

    before = kept()
    assert any(now not in (None, asked) for asked, now in enumerate(before[1], 1))
    assert dedup.status().rebuild_due
    assert dedup.rebuild().events == ()
    assert kept() == before
    assert not dedup.status().rebuild_due


@later_releases
def test_its_identifiers_still_match_and_its_attachments_hold(dedup):
    dedup.take([Order("N", [attrs.evolve(ANNA, last_name="Zielińska")])])
    anna = dedup.customer_for("shop:K", "P1")
    assert dedup.customer_for("N", "P1") == anna
    assert {one.key: one.customer_id for one in dedup.skipped()}["shop:L", "P1"] == anna.id


def test_work_goes_on_from_where_it_stopped(dedup):
    ewa = dedup.customer_for("D", "P1").id
    assert dedup.status().pending == 2
    dedup.submit([Order("E", [ERASED]), Order("J", [EWA])])
    dedup.process()
    assert [link.order_id for link in dedup.customer(ewa).links] == ["C", "D", "I", "J"]
    assert dedup.customer_for("E", "P1") is None
    assert dedup.customer_for("A", "P2") != dedup.customer_for("C", "P2")
    assert dedup.status().pending == 0
    assert dedup.check() == []


@pytest.mark.parametrize("first_write", ["decision", "erasure"])
def test_an_operator_need_not_wait_for_the_rebuild(dedup, first_write):
    ewa = dedup.customer_for("D", "P1")
    if first_write == "decision":
        dedup.review.different(*ewa.links)
    else:
        dedup.privacy.erase(ewa.id)
    assert dedup.customer_for("D", "P1") != ewa
    assert not dedup.status().rebuild_due


def test_the_change_feed_begins_with_the_customers_that_were_there(dedup):
    mirror = Mirror(dedup)
    mirror.assert_equals_the_store()
    assert mirror.customers
    dedup.process()
    mirror.assert_equals_the_store()


def test_its_people_can_be_searched_for_at_once(dedup):
    assert dedup.search("Ewka Gajewcz") == [dedup.customer_for("D", "P1")]
    assert [hit.skipped.key for hit in dedup.find("tba").hits] == [("A", "P3")]


@first_release
def test_it_becomes_the_unnamed_source_and_analytics_gains_the_column(dedup):
    status = dedup.status()
    assert status.cursor == datetime(2025, 5, 1, tzinfo=UTC)
    assert (status.alerts[-1].job, status.alerts[-1].kind) == ("source", "stopped")
    assert [finding for finding in dedup.doctor() if finding.level == "error"] == []

    dedup.submit([Order("D", [EWA])], source_name="old")
    dedup.process()
    held = dedup._sink.read(["D", "old:D"])
    assert {key: order.source for key, order in held.items()} == {"D": None, "old:D": "old"}


def test_its_customers_have_their_own_contacts_before_and_after_the_rebuild(dedup):
    before = dedup.contacts(dedup.customer_for("A", "P1").id)
    assert (before.best_email, before.best_phone) == ("jan@example.com", "+48601240118")
    dedup.rebuild()
    assert dedup.contacts(dedup.customer_for("A", "P1").id) == before


def test_only_the_settings_that_grouped_it_may_write_until_it_has_a_record(dedup):
    def with_settings(**settings):
        own = attrs.evolve(dedup.settings, **settings)
        return Deduplicator.connect(dedup._store.database.engine, settings=own, clock=the_day_after)

    for _ in ("before this release has regrouped it", "and after"):
        with with_settings(phone_region="DE") as other:
            other.migrate()
            with pytest.raises(Unavailable, match="no record"):
                other.take([Order("N", [EWA])])
        dedup.take([Order("N", [EWA])])
    with with_settings(merge_ids="keep-oldest") as production:
        production.migrate()
    with with_settings(merge_ids="new") as other, pytest.raises(Unavailable, match="keep-oldest"):
        other.take([Order("N", [EWA])])
