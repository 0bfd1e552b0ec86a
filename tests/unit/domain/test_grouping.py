from datetime import date, timedelta
from itertools import product

import pytest

from dedup.domain.matching.grouping import group_links
from tests.matchers import matcher_for
from tests.unit.domain.people import group_of, links_of, outcome, person

HOME = {"email": "dom@example.com"}
HUSBAND = person("Piotr", "Szeląg", "1983-07-09", "M")


def test_a_slip_is_flagged_alone_and_certain_with_support():
    assert outcome(person(), person(last="Lubańksa")) == "flagged"
    assert outcome(person(**HOME), person(last="Lubańksa", **HOME)) == "merged"


def test_two_discrepancies_need_support_and_three_are_too_many():
    twice = {"first": "Annw", "last": "Lbuańska"}
    assert outcome(person(), person(**twice)) == "apart"
    assert outcome(person(**HOME), person(**twice, **HOME)) == "flagged"
    assert outcome(person(**HOME), person(**twice, born="1985-03-16", **HOME)) == "apart"


def test_links_with_the_same_key_fields_pool_their_support():
    assert outcome(person(), person(last="Szeląg", **HOME), person(**HOME)) == "flagged"


def test_a_first_name_that_a_twin_could_have_is_never_certain():
    assert outcome(person("Zulema", **HOME), person("Zuloma", **HOME)) == "flagged"


def test_a_guessed_birth_date_counts_only_with_support():
    assert outcome(person(), person(born="1985-01-01")) == "apart"
    assert outcome(person(**HOME), person(born="1985-01-01", **HOME)) == "flagged"


def test_travelling_with_the_same_person_supports_a_new_surname():
    assert outcome([person(), HUSBAND], [person(last="Szeląg"), HUSBAND]) == "flagged"


def test_an_agent_who_orders_for_strangers_is_no_companion():
    agent = person("Piotr", "Biurowy", "1983-07-09", "M", role="orderer")
    assert outcome([person(), agent], [person(last="Szeląg"), agent]) == "apart"


def test_a_coach_is_no_party():
    coach = [person("Jan", "Trzos", f"1970-02-{day}", "M") for day in range(10, 19)]
    assert outcome([person(), *coach], [person(last="Szeląg"), *coach]) == "apart"


def test_near_dates_that_are_each_written_twice_are_two_people():
    one, other = person(), person(born="1985-03-16")
    assert outcome(one, other, one) == "flagged"
    assert outcome(one, other, one, other) == "apart"


@pytest.mark.parametrize(
    ("name", "result"),
    [
        (("Balbina", "Nowak"), "apart"),
        (("Anna", "Bielecka"), "apart"),
        (("Balbina", "Bielecka"), "flagged"),
    ],
)
def test_a_common_name_with_a_near_date_is_a_namesake(name, result):
    assert outcome(person(*name), person(*name, born="1985-03-16")) == result


@pytest.mark.parametrize(("others", "result"), [(8, "flagged"), (9, "apart")])
def test_a_name_with_over_ten_birth_dates_is_common(others, result):
    namesakes = [person(born=date(1940, 1, 9) + timedelta(1000 * n)) for n in range(others)]
    assert outcome(person(), person(born="1985-03-16"), *namesakes) == result


@pytest.mark.parametrize("shared", [HOME, {"lde_id": "L1"}])
@pytest.mark.parametrize(("others", "together"), [(9, True), (10, False)])
def test_a_contact_or_account_with_over_ten_birth_dates_is_an_agency(shared, others, together):
    clients = [
        person("Jan", "Trzos", f"19{50 + n}-0{n % 9 + 1}-1{n}", "M", **shared)
        for n in range(others)
    ]
    found = outcome(person(**shared), person(last="Szeląg", **shared), *clients)
    assert (found != "apart") == together


def test_a_record_that_fits_either_twin_is_flagged_and_joins_only_one():
    twins = [person(name, gender="M") for name in ("Bartek", "Bartosz", "Bartłomiej")]
    group = group_of(twins)
    assert (len(group.links), [doubt.rule for doubt in group.doubts]) == (2, ["fits_two_people"])


def test_an_ambiguous_diminutive_in_the_next_seat_is_a_twin():
    assert len(group_of([[person("Ala"), person("Alina")]]).links) == 1
    assert len(group_of([[person("Kasia"), person("Katarzyna")]]).links) == 2


@pytest.mark.parametrize("twin", ["Ela Maria", "Ella"])
def test_a_second_name_or_another_spelling_in_the_next_seat_is_a_twin(twin):
    assert len(group_of([[person("Ela"), person(twin)]]).links) == 1


@pytest.mark.parametrize("relative", [{"first": "Marta"}, {"born": "1955-03-15"}])
def test_an_account_shared_with_a_twin_or_a_parent_is_flagged(relative):
    assert outcome(person(lde_id="L1"), person(**relative, lde_id="L1")) == "flagged"


def test_slips_in_the_year_cannot_chain_a_parent_to_a_child():
    line = [person(born=f"{year}-03-15", **HOME) for year in (1960, 1980, 1970)]
    assert outcome(*line) == "apart"


def test_namesakes_in_two_seats_with_their_own_accounts_are_two_people():
    assert len(group_of([[person(lde_id="L1"), person(lde_id="L2")]]).links) == 1


def test_one_person_with_500_orders_is_one_customer():
    orders = [person("Ania" if n % 3 else "Anna", phone=f"601{n:06}") for n in range(500)]
    assert len(group_of(orders).links) == 500


@pytest.mark.parametrize("surname", ["Nowak", "Krzemieniewska"])
def test_6000_people_who_share_a_name_stay_apart(surname):
    people = [person(last=surname, born=date(1950, 1, 2) + timedelta(n)) for n in range(6000)]
    assert len(group_links(links_of(people), [], matcher_for()).groups) == 6000


def test_a_crowded_key_still_finds_its_match():
    syllables = ["bro", "czel", "dym", "gruz", "klap", "mirt", "pszen", "wuj", "hyf", "żab", "tox"]
    strangers = [person(last=a + b) for a, b in product(syllables, repeat=2)]
    grouping = group_links(
        links_of([person(), person(last="Klubańska"), *strangers]), [], matcher_for()
    )
    assert sorted(len(group.links) for group in grouping.groups) == [1] * 121 + [2]
