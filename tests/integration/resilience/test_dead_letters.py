"""Retries, dead letters, and what an operator or a newer version does to them."""

from datetime import UTC, datetime, timedelta

import attrs
import pytest
from fastapi.testclient import TestClient

from dedup import Order, Refused
from dedup.application.policy import RetryPolicy
from dedup.application.stages import stage1
from dedup.entrypoints.web.app import create_app
from dedup.testing import MemorySink, MemorySource
from tests.integration.resilience.bookings import (
    ANNA,
    JAN,
    LONG_AGO,
    PIOTR,
    order,
    order_ids,
    strangers,
)
from tests.integration.resilience.installation import poll, sql

AT_ONCE = RetryPolicy(attempts=2, first_delay_seconds=0)


@pytest.fixture
def poisoned(monkeypatch):
    """Taking an order fails while one of these first names is on it."""
    names, sale_of = set(), stage1.sale_of

    def failing(order):
        if names.intersection(person.first_name for person in order.people):
            raise ValueError(f"cannot take {order.people}")
        return sale_of(order)

    monkeypatch.setattr(stage1, "sale_of", failing)
    return names


def dead(dedup):
    return [letter.order_id for letter in dedup.dead_letters.list()]


def test_a_failing_order_is_isolated_retried_with_backoff_and_dead_lettered(
    new_dedup, clock, poisoned
):
    source = MemorySource([*strangers(9), order("bad", JAN, at=clock())])
    dedup = new_dedup(source=source, retries=RetryPolicy(3, 3600, 86400))
    poisoned.add("Jan")

    def poll_after(minutes):
        clock.advance(minutes=minutes)
        summary = poll(dedup)
        return summary.retries, summary.dead_letters

    assert poll_after(0) == (1, 0)
    assert len(order_ids(dedup)) == 9
    assert [poll_after(minutes) for minutes in (50, 11, 110, 11, 999)] == [
        (0, 0),
        (1, 0),
        (0, 0),
        (0, 1),
        (0, 0),
    ]
    (letter,) = dedup.dead_letters.list()
    assert (letter.order_id, letter.attempts) == ("bad", 3)
    assert "ValueError" in letter.error
    assert "Kowalski" not in letter.error


def test_a_discarded_order_that_is_saved_again_and_fails_again_is_visible(
    new_dedup, clock, poisoned
):
    source = MemorySource([order("A", JAN, at=clock())])
    dedup = new_dedup(source=source, retries=RetryPolicy(attempts=1))
    poisoned.add("Jan")
    poll(dedup)
    dedup.dead_letters.discard([dedup.dead_letters.list()[0].id])
    source.put([order("A", JAN, at=clock())])
    poll(dedup)

    assert dead(dedup) == ["A"]


def test_a_discarded_order_that_is_submitted_again_is_visible(dedup):
    dedup.submit([Order("A", [JAN], status="opcja")])
    dedup.dead_letters.discard([dedup.dead_letters.list()[0].id])
    dedup.submit([Order("A", [JAN], status="opcja")])

    assert dead(dedup) == ["A"]


@pytest.mark.parametrize("calls", [1, 2])
def test_without_times_only_a_later_arrival_supersedes_a_dead_letter(dedup, calls):
    versions = [Order("A", [JAN]), Order("A", [PIOTR], status="opcja")]
    for orders in [versions] if calls == 1 else [[version] for version in versions]:
        dedup.submit(orders)
    dedup.process()
    assert dead(dedup) == ["A"]

    dedup.submit([Order("A", [PIOTR])])
    dedup.process()
    assert dead(dedup) == []


def test_reading_the_source_again_does_not_supersede_a_submitted_dead_letter(new_dedup, clock):
    dedup = new_dedup(source=MemorySource([order("A", JAN, at=clock())]))
    poll(dedup)
    dedup.submit([Order("A", [JAN], status="opcja")])
    poll(dedup)

    assert dead(dedup) == ["A"]


def test_a_bad_version_older_than_the_stored_one_is_no_dead_letter(dedup):
    dedup.submit([order("A", JAN)])
    dedup.process()
    dedup.submit([order("A", JAN, at=LONG_AGO, status="opcja")])

    assert dead(dedup) == []


@pytest.mark.parametrize("times", [(None, None), (LONG_AGO, LONG_AGO + timedelta(days=1))])
def test_retrying_an_old_version_never_undoes_a_newer_one(new_dedup, poisoned, times):
    dedup = new_dedup(retries=AT_ONCE)
    poisoned.update({"Jan", "Piotr"})
    for person, at in zip((JAN, PIOTR), times, strict=True):
        dedup.submit([Order("A", [person], modified_at=at)])
    dedup.process(wait_for_retries=True)
    older, newer = dedup.dead_letters.list()
    poisoned.clear()

    dedup.dead_letters.retry([newer.id])
    dedup.process()
    dedup.dead_letters.retry()
    dedup.process()

    assert older.id < newer.id
    assert dedup.customer_for("A", "P1").first_name == "Piotr"
    assert dead(dedup) == []


def test_retrying_an_old_version_keeps_the_newer_dead_letter(new_dedup, poisoned):
    dedup = new_dedup(retries=AT_ONCE)
    poisoned.update({"Jan", "Piotr"})
    dedup.submit([Order("A", [JAN]), Order("A", [PIOTR])])
    dedup.process(wait_for_retries=True)
    older, newer = dedup.dead_letters.list()
    poisoned.clear()
    dedup.dead_letters.retry([older.id])
    dedup.process()

    assert dedup.dead_letters.list() == [newer]


@pytest.fixture
def with_unknown_status(any_site):
    any_site.sell(order("A", JAN, status="opcja"), order("B", ANNA))
    any_site.run_once()
    (letter,) = any_site.json("dead-letters", "list")
    assert letter["order_id"] == "A"
    return any_site, letter["id"]


def test_a_corrected_order_supersedes_its_dead_letter(with_unknown_status):
    site, letter = with_unknown_status
    site.sell(order("A", JAN))
    site.run_once()

    assert set(site.amounts()) == {"A", "B"}
    assert "no dead letter" in site.cli("dead-letters", "retry", letter, status=1).stderr
    assert sql(site.store, "SELECT * FROM dedup_messages") == []


def test_retry_reads_the_order_anew_under_todays_settings(with_unknown_status):
    site, letter = with_unknown_status
    assert "Now 1 dead letters, and 0 pending" in site.cli("dead-letters", "retry", letter).stdout

    (site.folder / "dedup.toml").write_text('source.statuses.sold = ["sold", "opcja"]')
    assert "Now 0 dead letters, and 0 pending" in site.cli("dead-letters", "retry", "--all").stdout
    assert set(site.amounts()) == {"A", "B"}


def test_a_discarded_order_stays_away_until_it_changes(with_unknown_status):
    site, letter = with_unknown_status
    site.cli("dead-letters", "discard", letter)
    site.cli("reconcile")
    assert site.json("dead-letters", "list") == []
    site.cli("check")

    site.sell(order("A", JAN))
    site.run_once()
    assert set(site.amounts()) == {"A", "B"}
    assert sql(site.store, "SELECT * FROM dedup_messages") == []


def test_retrying_an_order_that_the_source_no_longer_has_drops_it(with_unknown_status):
    site, letter = with_unknown_status
    sql(site.source, "DELETE FROM orders WHERE order_id = 'A'")

    assert "Now 0 dead letters, and 0 pending" in site.cli("dead-letters", "retry", letter).stdout


def test_an_order_that_analytics_refuses_blocks_no_other(site):
    site.run_once()
    sql(site.analytics, "ALTER TABLE analytics_orders ADD CONSTRAINT paid CHECK (total_amount > 0)")
    refused = [order(name, JAN, amount="-1.00") for name in ("corrected", "discarded", "retried")]
    site.sell(*strangers(20, at=datetime.now(UTC)), *refused)
    site.run_once()

    letters = {letter["order_id"]: letter for letter in site.json("dead-letters", "list")}
    assert len(site.amounts()) == 20
    assert letters.keys() == {sold.id for sold in refused}
    assert {(letter["step"], letter["attempts"]) for letter in letters.values()} == {
        ("analytics", 5)
    }
    assert '"paid"' in letters["retried"]["error"]

    site.sell(attrs.evolve(refused[0], total_amount=1, modified_at=datetime.now(UTC)))
    site.cli("dead-letters", "discard", letters["discarded"]["id"])
    site.run_once()
    assert [letter["order_id"] for letter in site.json("dead-letters", "list")] == ["retried"]

    sql(site.analytics, "ALTER TABLE analytics_orders DROP CONSTRAINT paid")
    site.cli("dead-letters", "retry", letters["retried"]["id"])
    assert site.amounts().keys() & letters.keys() == {"corrected", "retried"}
    site.cli("check")


class Fussy(MemorySink):
    """It refuses order A until it is told otherwise."""

    refusing = True

    def deliver(self, deliveries):
        if self.refusing and any(delivery.order_id == "A" for delivery in deliveries):
            raise Refused("Not that one.")
        super().deliver(deliveries)


@pytest.fixture
def given_up(new_dedup):
    dedup = new_dedup(analytics=(sink := Fussy()), retries=RetryPolicy(attempts=1))
    dedup.take([order("A", JAN, at=LONG_AGO), order("B", ANNA)])
    dedup.process()
    dedup.dead_letters.discard([letter.id for letter in dedup.dead_letters.list()])
    return dedup, sink


@pytest.mark.parametrize("refusing", [True, False])
def test_an_order_discarded_at_analytics_stays_out_whatever_befalls_its_people(given_up, refusing):
    dedup, sink = given_up
    sink.refusing, before = refusing, dedup.customer_for("A", "P1").id
    assert dedup.reconcile().repaired == 0
    dedup.take([order("C", JAN)])
    dedup.process()
    dedup.rebuild()
    dedup.reconcile()

    assert dedup.customer_for("A", "P1").id != before
    assert sink.ids_after(None, 9) == ["B", "C"]
    assert [letter.order_id for letter in dedup.dead_letters.discarded()] == ["A"]
    assert (dead(dedup), dedup.status().pending, dedup.check()) == ([], 0, [])


@pytest.mark.parametrize("change", ["edit", "erasure", "retry"])
def test_an_order_discarded_at_analytics_is_sent_once_it_changes_or_is_asked_for(given_up, change):
    dedup, sink = given_up
    sink.refusing = False
    if change == "edit":
        dedup.take([order("A", JAN, amount="5.00")])
    elif change == "erasure":
        dedup.privacy.erase(dedup.customer_for("A", "P1").id, operator="ola")
    else:
        assert dedup.dead_letters.retry([dedup.dead_letters.discarded()[0].id]) == 1
    dedup.process()

    assert sink.ids_after(None, 9) == ["A", "B"]
    assert (dedup.dead_letters.discarded(), dedup.check()) == ([], [])


def test_a_discarded_order_that_changes_and_is_refused_again_is_listed_once(given_up):
    dedup, _ = given_up
    dedup.take([order("A", JAN, amount="5.00")])
    dedup.process()

    assert (dead(dedup), dedup.dead_letters.discarded()) == (["A"], [])


POLISH = "order_id,order_person_id,Imię,Nazwisko,Płeć,Data urodzenia,Rola,Kwota\n"


@pytest.mark.parametrize(("cells", "column"), [("szef,10", "Rola"), ("payer,dużo", "Kwota")])
def test_retrying_a_files_bad_cell_says_to_import_the_file_again(small_site, cells, column):
    def write(cells):
        rows = (
            f"{key},P1,Jan,Nowak,M,1980-01-02,{own}\n" for key, own in zip("AB", cells, strict=True)
        )
        (small_site.folder / "orders.csv").write_text(POLISH + "".join(rows), encoding="utf-8")

    write([cells, "payer,10"])
    small_site.cli("import", "orders.csv")
    write(["payer,10", "payer,10"])
    (letter,) = small_site.json("dead-letters", "list")
    assert letter["error"].startswith(f"orders.csv: row 2, {column}: ")

    said = small_site.cli("dead-letters", "retry", letter["id"]).stdout
    assert said.startswith("Retried 0.")
    assert letter["error"] in said
    assert "import the file again" in said
    assert small_site.json("dead-letters", "list") == [letter]
    small_site.cli("import", "orders.csv")
    assert (small_site.json("dead-letters", "list"), set(small_site.amounts())) == ([], {"A", "B"})


def test_the_console_offers_no_retry_of_an_order_that_was_not_kept(dedup):
    dedup.submit([Order("A", [JAN], status="opcja")])
    with TestClient(create_app(dedup, dedup.runner()), "http://localhost") as console:
        page = console.get("/dead-letters").text
        (letter,) = console.get("/api/dead-letters").json()
        answer = console.post("/dead-letters/retry", headers={"Origin": "http://localhost"}).text

    assert "submit the order again" in letter["advice"]
    assert (letter["advice"] in page, "/retry" in page) == (True, False)
    assert "Nothing was retried" in answer
