"""How far an order's fields are trusted, against what speaks for one person."""

from datetime import date, timedelta

import pytest
from attrs import evolve

from dedup.domain.matching.grouping import group_links
from tests.matchers import matcher_for
from tests.unit.domain.people import group_of, links_of, outcome, person

MOTHER = person("Beata", "Sarnecka", "1979-04-11", role="orderer")
FATHER = person("Roman", "Sarnecki", "1976-12-02", "M")
SISTER = person("Lena", "Sarnecka", "2014-02-07")
IGOR = person("Igor", "Sarnecki", "2011-09-23", "M")
OLSZTYN = {"phone": "609823471", "street": "Polna 3", "city": "Olsztyn", "role": "orderer"}
OPOLE = {"phone": "661504928", "street": "Leśna 14", "city": "Opole", "role": "orderer"}


def born(who, day):
    return evolve(who, birth_date=day)


def moved(people, days):
    return [born(who, date.fromisoformat(who.birth_date) + timedelta(days)) for who in people]


def suggested(*orders):
    grouping = group_links(links_of(orders), [], matcher_for())
    return [pair.rule for pair in grouping.suggestions]


@pytest.mark.parametrize(
    "wrong",
    [MOTHER.birth_date, SISTER.birth_date, "2020-10-10", "1970-01-01", "2000-01-01"],
)
def test_a_suspect_date_yields_to_the_same_company(wrong):
    group = group_of([[IGOR, MOTHER], [born(IGOR, wrong), MOTHER, SISTER]])
    assert [doubt.rule for doubt in group.doubts] == ["suspect_birth_date"]


def test_so_does_the_year_of_the_booking():
    group = group_of([[FATHER, MOTHER], [born(FATHER, "2020-12-02"), MOTHER]])
    assert [doubt.rule for doubt in group.doubts] == ["suspect_birth_date"]


def test_a_suspect_date_with_no_support_is_only_suggested():
    orders = [IGOR, [born(IGOR, MOTHER.birth_date), MOTHER]]
    assert (outcome(*orders), suggested(*orders)) == ("apart", ["maybe_misdated"])


@pytest.mark.parametrize(("surname", "result"), [("Sarnecki", "flagged"), ("Nowak", "apart")])
def test_a_rare_name_is_enough_for_the_bookings_year(surname, result):
    igor = evolve(IGOR, last_name=surname)
    assert outcome(igor, born(igor, "2020-09-23")) == result


def test_a_baby_with_the_fathers_name_is_not_the_father():
    assert outcome([FATHER, MOTHER], [born(FATHER, "2020-03-08"), MOTHER]) == "apart"


def test_a_twin_with_the_fathers_name_is_not_the_father():
    son = born(FATHER, SISTER.birth_date)
    assert outcome([FATHER, MOTHER], [son, SISTER, MOTHER]) == "apart"


def test_a_father_may_book_for_a_son_of_his_name_born_on_1_january():
    order = [evolve(FATHER, role="orderer"), born(FATHER, "2000-01-01"), SISTER]
    assert len(group_of([order]).links) == 1


def test_a_copied_date_that_fits_father_and_son_joins_neither():
    son, unsure = born(FATHER, "2008-05-30"), born(FATHER, MOTHER.birth_date)
    orders = [[unsure, MOTHER], [FATHER, MOTHER], [son, MOTHER]]
    assert len(group_of(orders).links) == 1
    assert suggested(*orders) == ["maybe_blocked"] * 2


def test_two_passengers_whose_dates_were_exchanged_are_found_again():
    exchanged = [born(IGOR, FATHER.birth_date), born(FATHER, IGOR.birth_date)]
    assert outcome([IGOR, FATHER], exchanged) == "flagged"


@pytest.mark.parametrize("days", [-1462, 100])
def test_dates_that_all_moved_alike_are_one_family(days):
    family = [IGOR, MOTHER, FATHER]
    assert outcome(family, moved(family, days)) == "flagged"
    assert outcome([IGOR], moved([IGOR], days)) == "apart"


def test_cousins_of_one_name_stay_apart_until_one_date_is_well_attested():
    cousin = [born(IGOR, "2015-02-11"), MOTHER, FATHER]
    assert outcome([IGOR, MOTHER, FATHER], cousin) == "apart"
    assert outcome([IGOR, MOTHER, FATHER], cousin, IGOR) == "flagged"
    assert outcome([IGOR, MOTHER, FATHER], cousin, IGOR, cousin) == "apart"


def test_a_companion_finds_someone_with_a_slip_in_both_surname_and_date():
    slipped = evolve(IGOR, last_name="Sranecki", birth_date="2011-10-23")
    assert outcome([IGOR, MOTHER], [slipped, MOTHER]) == "flagged"


def test_nobody_is_their_own_companion_under_another_spelling():
    def order(surname):
        return [person("Małgorzata", surname), person("Gosia", surname, role="orderer")]

    assert outcome(order("Jankowska"), order("Śmietana")) == "apart"


@pytest.mark.parametrize(
    ("mailbox", "result"), [("anna.lubanska85", "flagged"), ("anna.lubanskawa", "apart")]
)
def test_an_email_in_her_former_name_supports_a_new_surname(mailbox, result):
    assert outcome(person(), person(last="Szeląg", email=f"{mailbox}@example.com")) == result


@pytest.mark.parametrize("slip", [{"last": "Lubińska"}, {"born": "1985-03-16"}])
def test_a_slip_between_two_homes_is_only_suggested(slip):
    orders = [person(**OLSZTYN), person(**slip, **OPOLE)]
    assert outcome(*orders) == "apart"
    assert suggested(*orders) == ["maybe_slip"]


def test_1_january_parts_only_a_common_name():
    def homes(surname):
        return [person(last=surname, born="1983-01-01", **home) for home in (OLSZTYN, OPOLE)]

    assert outcome(*homes("Lubańska")) == "merged"
    assert (outcome(*homes("Nowak")), suggested(*homes("Nowak"))) == ("apart", ["maybe_moved"])
    between = group_of([person(last="Nowak", born="1983-01-01"), *homes("Nowak")])
    assert [doubt.rule for doubt in between.doubts] == ["fits_two_people"]


def test_two_homes_are_flagged_only_for_a_common_name_and_at_one_time():
    here, there = (person(last="Nowak", **home) for home in (OLSZTYN, OPOLE))
    assert outcome(here, there, here) == "flagged"
    assert outcome(here, here, there) == "merged"
    assert outcome(person(**OLSZTYN), person(**OPOLE), person(**OLSZTYN)) == "merged"


def test_twins_who_differ_in_an_accent_keep_their_own_later_orders():
    hung, other = person("Hùng", gender="M"), person("Hưng", gender="M")
    group = group_of([[hung, other], other, hung], position=1)
    assert (sorted(link.key for link in group.links), group.doubts) == (
        [("0", "P1"), ("1", "P0")],
        (),
    )
