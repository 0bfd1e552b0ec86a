import csv
import os
import subprocess
import sys
from collections import Counter, defaultdict
from datetime import date
from decimal import Decimal

import attrs
import pytest

from dedup.demo.bookings import INCOMPLETE, invent_bookings, write_bookings
from dedup.demo.dice import Dice
from dedup.domain.model.orders import PASSENGER, Person


@attrs.frozen
class Row:
    order_id: str
    person: Person
    truth: str
    tags: tuple[str, ...]


@pytest.fixture(scope="module")
def bookings():
    return list(invent_bookings(20_000, seed=1))


@pytest.fixture(scope="module")
def rows(bookings):
    return [
        Row(each.order.id, person, each.truth[person.id], each.tags[person.id])
        for each in bookings
        for person in each.order.people
    ]


def people_by(rows, key):
    people = defaultdict(set)
    for row in rows:
        people[key(row)].add(row.truth)
    people.pop(None, None)
    return list(people.values())


@pytest.mark.parametrize("wanted", [0, 1, 2, 777])
def test_there_are_exactly_as_many_rows_as_asked_for(wanted):
    assert sum(len(each.order.people) for each in invent_bookings(wanted, seed=3)) == wanted


def test_a_seed_gives_the_same_files_in_any_process(tmp_path):
    script = (
        "import pathlib, sys; from dedup.demo.bookings import write_bookings;"
        "write_bookings(pathlib.Path(sys.argv[1]), 2000, 5)"
    )
    there = tmp_path / "there"
    environ = {**os.environ, "PYTHONHASHSEED": "12345"}
    subprocess.run([sys.executable, "-c", script, there], env=environ, check=True)
    write_bookings(tmp_path, 2000, 5)
    for name in ("orders.csv", "truth.csv"):
        assert (tmp_path / name).read_bytes() == (there / name).read_bytes()


def test_the_dice_fall_alike_on_every_python():
    dice = Dice(1)
    assert [dice.between(0, 999) for _ in range(4)] == [134, 847, 763, 255]


def test_another_seed_gives_other_people():
    assert list(invent_bookings(50, seed=1)) != list(invent_bookings(50, seed=2))


def test_orders_come_in_time_order_over_seven_years(bookings):
    times = [each.order.ordered_at for each in bookings]
    assert times == sorted(times)
    assert {time.year for time in times} == set(range(2019, 2026))
    assert len({each.order.id for each in bookings}) == len(bookings)


def test_nobody_travels_before_being_born(bookings):
    for order in (each.order for each in bookings):
        assert all(p.birth_date < order.ordered_at.date() for p in order.people if p.birth_date)


def test_an_order_costs_what_its_items_cost(bookings):
    for order in (each.order for each in bookings):
        assert order.total_amount == sum(Decimal(item.details["amount"]) for item in order.items)
        assert order.total_amount > 0


def test_no_email_can_reach_a_real_mailbox(rows):
    domains = {row.person.email.partition("@")[2] for row in rows if row.person.email}
    assert domains == {"example.com", "example.org", "example.net"}


def test_nobody_is_two_passengers_of_one_order(rows):
    seats = Counter((row.order_id, row.truth) for row in rows if row.person.role == PASSENGER)
    assert max(seats.values()) == 1


def test_many_people_return_and_most_do_not(rows):
    trips = Counter(truth for truth, _ in {(row.truth, row.order_id) for row in rows})
    assert 0.2 < sum(n > 1 for n in trips.values()) / len(trips) < 0.5


def test_every_hard_case_occurs(rows):
    people = {"twin", "namesake", "foreigner", "married"}
    borrowed = {"agency", "shared_contact", "shared_lde_id"}
    names = {"diminutive", "second_name", "respelt", "title", "misheard", "names_swapped"}
    slips = {"first_name_typo", "surname_typo", "wrong_gender", "date_slip", INCOMPLETE}
    assert {tag for row in rows for tag in row.tags} == people | borrowed | names | slips


def test_twins_share_a_birthday_and_a_surname(rows):
    twins = [row for row in rows if "twin" in row.tags]
    groups = people_by(twins, lambda row: (row.person.last_name, row.person.birth_date))
    assert sum(len(group) == 2 for group in groups) > 10


def test_an_agency_puts_its_email_on_many_strangers(rows):
    agency_rows = [row for row in rows if "agency" in row.tags]
    assert max(map(len, people_by(agency_rows, lambda row: row.person.email))) > 100


def test_an_lde_id_is_one_persons_unless_a_desk_copied_it(rows):
    own = [row for row in rows if "shared_lde_id" not in row.tags]
    assert set(map(len, people_by(own, lambda row: row.person.lde_id))) == {1}


def test_exactly_the_rows_without_a_key_field_are_tagged_incomplete(rows):
    for row in rows:
        no_name = (row.person.first_name or "TBA").upper() == "TBA"
        no_date = row.person.birth_date in (None, date(1900, 1, 1))
        assert (INCOMPLETE in row.tags) == (no_name or no_date)


def test_a_few_surnames_are_common_and_most_are_rare(rows):
    surnames = Counter({row.truth: row.person.last_name for row in rows}.values())
    people = surnames.total()
    assert 0.002 < surnames.most_common(1)[0][1] / people < 0.02
    assert len(surnames) > people / 3


def test_the_files_hold_the_same_bookings_row_for_row(tmp_path):
    write_bookings(tmp_path, 300, seed=2)
    orders, truth = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8").splitlines()))
        for name in ("orders.csv", "truth.csv")
    )
    assert list(truth[0]) == ["order_id", "order_person_id", "truth_id", "tags"]
    assert [
        (row["order_id"], row["order_person_id"], row["last_name"], label["truth_id"])
        for row, label in zip(orders, truth, strict=True)
    ] == [
        (each.order.id, person.id, person.last_name, each.truth[person.id])
        for each in invent_bookings(300, seed=2)
        for person in each.order.people
    ]
