"""Policies, and measuring a rule by a sample."""

from pathlib import Path

import pytest
from attrs import evolve

from dedup import BadInput, Order, Person, Settings
from dedup.application.review.sampling import upper_bound
from dedup.domain.errors import OutOfDate
from dedup.domain.matching.facts import FACTS
from dedup.domain.matching.judging import TABLE
from tests.integration.people import weddings
from tests.rules_table import rules_table
from tests.stores import in_memory


def stats_of(dedup, rule="new_surname"):
    return next(found for found in dedup.review.stats() if found.rule == rule)


def test_the_manual_shows_the_table_and_the_table_uses_every_fact():
    assert rules_table() in (Path(__file__).parents[3] / "docs/matching.md").read_text("utf-8")
    assert {fact for line in TABLE for fact in (*line.given, *line.unless)} == FACTS.keys()


def test_the_bound_is_the_exact_one():
    assert upper_bound(0, 60) == pytest.approx(1 - 0.05 ** (1 / 60))
    assert upper_bound(1, 93) < 0.05 < upper_bound(1, 92)
    assert upper_bound(2, 124) < 0.05 < upper_bound(2, 123)
    assert upper_bound(0, 0) == upper_bound(3, 3) == 1


def test_only_sampled_cases_count_and_each_once(dedup):
    dedup.take(weddings(10))
    first, second, third = drawn = dedup.review.sample("new_surname", 3)
    assert dedup.review.sample("new_surname", 3) == drawn
    unsampled = next(it for it in dedup.review.queue() if it.doubts[0] not in drawn)
    dedup.review.confirm(unsampled.id)
    dedup.review.same(first.a, first.b, operator="ola")
    dedup.review.same(first.b, first.a, operator="ela")
    number = dedup.review.different(second.a, second.b)

    found = stats_of(dedup)
    assert (found.checked, found.wrong, found.to_check, found.open_cases) == (2, 1, 1, 7)
    assert found.at_most_wrong == pytest.approx(0.95**0.5)
    assert dedup.review.sample("new_surname", 2)[0] == third

    dedup.review.undo(number)
    assert (stats_of(dedup).checked, second in dedup.review.to_check("new_surname")) == (1, True)


@in_memory
def test_a_certain_rule_can_be_sampled(dedup):
    jan = Person("P1", "Jan", "Kamyk", "M", "1980-01-30")
    dedup.take([Order(name, [jan]) for name in "ABC"])
    case, _ = dedup.review.sample("same_key_fields")
    dedup.review.same(case.a, case.b)
    assert (stats_of(dedup, "same_key_fields").merges, stats_of(dedup).merges) == (2, 0)
    assert stats_of(dedup, "same_key_fields").checked == 1


def test_a_policy_is_the_stores_and_decisions_outrank_it(dedup, new_dedup):
    dedup.take(weddings(3))
    decided = dedup.review.queue(rule="new_surname")[0]
    dedup.review.confirm(decided.id)
    assert dedup.set_policy("new_surname", "accept", dry_run=True).flagged == (2, 0)
    assert dedup.review.count() == 2

    dedup.set_policy("new_surname", "accept")
    dedup.take(weddings(4))
    assert (dedup.review.count(), dedup.status().customers, stats_of(dedup).merges) == (0, 4, 3)
    with pytest.raises(OutOfDate, match="new_surname"):
        new_dedup(rules={"new_surname": "flag"}).take(weddings(5))

    dedup.set_policy("new_surname", "suggest")
    dedup.take(weddings(5))
    assert (dedup.status().customers, len(dedup.review.suggestions())) == (9, 4)
    assert dedup.check() == []


@pytest.mark.parametrize("rules", [{"fits_two_people": "accept"}, {"new_surname": "merge"}])
def test_a_guard_takes_no_policy(rules):
    with pytest.raises(BadInput, match="rules"):
        Settings(rules=rules)


@in_memory
def test_a_second_name_written_first_is_one_person_unless_they_travel_together(dedup):
    witold = Person("P1", "Witek", "Sarnowicz", "M", "1966-02-17", phone="605227914")
    marian = evolve(witold, id="P2", first_name="Marian Witold")
    dedup.take([Order("A", [witold]), Order("B", [marian])])
    why = dedup.why(("A", "P1"), ("B", "P2"))
    assert (why.same_customer, why.verdict) == (True, "probable")
    assert why.condition == "one discrepancy, support, a doubtful first name or date"

    dedup.take([Order("C", [witold, marian])])
    assert dedup.status().customers == 2


@in_memory
@pytest.mark.parametrize("other", ["accept", "suggest"])
def test_a_record_that_matches_two_people_stays_flagged(new_dedup, other):
    dedup = new_dedup(rules={"new_surname": "accept", "doubtful_discrepancy": other})
    ewa = Person("1", "Ewa", "Sarnecka", "K", "1988-10-06", phone="604318275")
    both = evolve(ewa, last_name="Mrozowicz"), evolve(ewa, id="2", first_name="Zofia Ewa")
    dedup.take([Order("A", both), Order("B", [ewa])])
    assert dedup.customer_for("B", "1").needs_review
    assert "policy accepts" in dedup.why(("A", "1"), ("B", "1")).reason
