"""What stands in for a name makes no customer, and what cannot be seen changes nothing."""

from datetime import date

import pytest
from attrs import evolve

from dedup import Person
from tests.integration.people import ANNA, JAN, book, groups
from tests.stores import in_memory

STAND_INS = (
    "[deleted], <usunięto>, Deleted User, DANE USUNIĘTE, zanonimizowano, anon_48213, a3f9c2e1d7, "
    "Noworodek, Noworodek 2, Bliźniak B, Drugie bliźnię, Newborn girl, Twin A, False, True, None, "
    "NULL, NaN, #REF!, {{last_name}}, [object Object], xxxxxxxx, not set, "
    "(puste), j.w., Os. tow., same as above, Plus One, Podam później, Wpisz imię, Baby of Anna"
)


@in_memory
@pytest.mark.parametrize("field", ["first_name", "last_name"])
def test_a_stand_in_is_a_missing_name(dedup, field):
    words = STAND_INS.split(", ")
    book(dedup, **{word: evolve(ANNA, **{field: word}) for word in words})
    assert [link.order_id for customer in dedup.customers() for link in customer.links] == []


@in_memory
def test_real_names_that_are_like_one_are_kept(dedup):
    names = ["Christopher Null", "JAN BRAK", "Marek Prawda", "Anna Twinning", "Nan Li", "Ewa Dane"]
    book(dedup, **{name: Person("", *name.split(), "K", date(1980, 2, 3)) for name in names})
    assert dedup.status().links == len(names)


@in_memory
@pytest.mark.parametrize("mark", "\u200b\u200e\u202a\u2060\ufeff\xad\u2066\ufe0f")
def test_an_invisible_character_changes_nothing(dedup, mark):
    clean = evolve(JAN, birth_date="15.05.1990", email="jk@poczta.example", lde_id="L-551")
    clean = evolve(clean, phone="601240118")
    fields = ("first_name", "last_name", "gender", "birth_date", "email", "phone", "lde_id")
    marked = {name: mark + mark.join(getattr(clean, name)) + mark for name in fields}
    book(dedup, A=clean, B=evolve(clean, **marked))
    (customer,) = dedup.customers()
    assert groups(dedup) == ["AB"]
    assert [len(customer.emails), len(customer.phones), len(customer.lde_ids)] == [1, 1, 1]


@in_memory
@pytest.mark.parametrize(
    "other",
    [
        {"last_name": "Bem", "birth_date": date(1997, 10, 21)},
        {"last_name": "Bem", "first_name": "Ewa"},
    ],
)
def test_two_people_on_one_account_are_flagged(dedup, other):
    book(dedup, A=evolve(ANNA, lde_id="L1"), B=evolve(ANNA, lde_id="L1", **other))
    assert groups(dedup) == ["AB?"]


@in_memory
@pytest.mark.parametrize(
    "words",
    ["11.02.92", "RB 1002", "zamówienie RB-1002", "zamówienie nr RB 1002", "Lis z domu Bem"],
)
def test_search_reads_what_a_caller_says(dedup, words):
    book(dedup, **{"RB-1002": ANNA, "RB-1003": JAN})
    assert [found.last_name for found in dedup.search(words)] == ["Lis"]


@in_memory
@pytest.mark.parametrize("account", ["guest", "Gość", "brak konta", "niezalogowany"])
def test_a_guests_account_joins_nobody(dedup, account):
    book(dedup, A=evolve(JAN, lde_id=account), B=evolve(ANNA, lde_id=account))
    assert dedup.status().customers == 2


@in_memory
@pytest.mark.parametrize("born", ["1990-02-03", "1985-01-01"])
def test_an_account_and_a_first_name_alone_are_flagged(dedup, born):
    anna = Person("P1", "Anna", "Sobieraj", "K", "1985-02-03", lde_id="L-1234")
    book(dedup, A=anna, B=evolve(anna, last_name="Wilczek", birth_date=born))
    assert [customer.needs_review for customer in dedup.customers()] == [True]
