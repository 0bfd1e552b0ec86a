import pytest
from attrs import evolve

from dedup import NotFound
from tests.integration.people import (
    ANNA,
    BARTEK,
    BARTLOMIEJ,
    BARTOSZ,
    JAN,
    KOVALSKY,
    PIOTR,
    A,
    B,
    C,
    book,
)
from tests.stores import in_memory


def evidence(found):
    return {row.field: (row.level, row.left, row.right) for row in found.evidence}


def test_why_gives_the_rule_and_each_fields_level_and_values(dedup):
    janek = evolve(KOVALSKY, first_name="Janek", phone="+48500100200", email="j@example.com")
    book(dedup, A=evolve(JAN, phone="500 100 200", email="jan@example.com"), B=janek)
    found = dedup.why(A, B)
    assert (found.same_customer, found.verdict) == (True, "certain")
    assert found.rule == "supported_discrepancy"
    assert "share a contact" in found.reason
    assert evidence(found) == {
        "first_name": ("same", "Jan", "Janek"),
        "last_name": ("near", "Kowalski", "Kovalsky"),
        "gender": ("same", "M", "M"),
        "birth_date": ("same", "1990-05-15", "1990-05-15"),
        "email": ("different", "jan@example.com", "j@example.com"),
        "phone": ("same", "+48500100200", "+48500100200"),
        "address": ("missing", "", ""),
        "lde_id": ("missing", "", ""),
    }


@in_memory
@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (JAN, (True, "certain", "same_key_fields")),
        (KOVALSKY, (True, "probable", "one_discrepancy")),
        (evolve(JAN, last_name="Kowalczyk"), (False, "different", "other_surname")),
        (ANNA, (False, "different", "other_first_name")),
    ],
)
def test_why_answers_for_any_two_links_either_way_round(dedup, other, expected):
    book(dedup, A=JAN, B=other)
    for found in (dedup.why(A, B), dedup.why(B, A)):
        assert (found.same_customer, found.verdict, found.rule) == expected
        assert (found.path, found.kept_apart_by) == ((), None)


@in_memory
def test_links_of_one_spelling_each_show_their_own_contacts_and_account(dedup):
    book(dedup, A=evolve(JAN, lde_id="L1", email="jan@example.com"), B=evolve(JAN, lde_id="L2"))
    found = dedup.why(A, B)
    assert found.rule == "two_lde_ids"
    assert evidence(found)["lde_id"] == ("different", "L1", "L2")
    assert evidence(found)["email"] == ("missing", "jan@example.com", "")


def test_links_joined_through_others_get_the_path(dedup):
    book(dedup, A=KOVALSKY, B=evolve(JAN, lde_id="L1"), C=evolve(PIOTR, lde_id="L1"))
    found = dedup.why(A, C)
    assert (found.same_customer, found.verdict) == (True, "different")
    assert found.path == ((A, B, "one_discrepancy"), (B, C, "lde_id_alone"))


def test_a_match_that_was_refused_names_the_conflict(dedup):
    book(dedup, A=BARTOSZ, B=BARTLOMIEJ, C=BARTEK)
    (refused,) = [why for why in (dedup.why(C, A), dedup.why(C, B)) if not why.same_customer]
    assert refused.verdict == "certain"
    assert ({*refused.kept_apart_by[:2]}, refused.kept_apart_by.rule) == (
        {A, B},
        "other_first_name",
    )


@in_memory
def test_a_decision_explains_its_pair_and_those_that_it_keeps_apart(dedup):
    book(dedup, A=JAN, B=KOVALSKY, C=KOVALSKY)
    dedup.review.different(A, B)
    assert dedup.why(B, A).rule == "operator_different"
    assert dedup.why(A, C).kept_apart_by == (A, B, "operator_different")


@in_memory
def test_two_passengers_of_one_order_are_told_apart_by_it(dedup):
    book(dedup, A=[JAN, KOVALSKY])
    found = dedup.why(A, ("A", "P2"))
    assert found.rule == "fellow_passengers"
    assert evidence(found)["order"] == ("different", "A", "A")


@in_memory
def test_an_agencys_contact_is_shown_as_no_evidence(dedup):
    clients = {f"X{n}": evolve(ANNA, birth_date=f"19{n}0-0{n}-1{n}") for n in range(1, 10)}
    clients |= {"A": JAN, "B": KOVALSKY, "C": PIOTR, "D": ANNA}
    book(dedup, **{key: evolve(who, email="biuro@example.com") for key, who in clients.items()})
    found = dedup.why(A, B)
    assert (found.verdict, evidence(found)["email"][0]) == ("probable", "missing")


@in_memory
def test_why_says_when_a_link_is_unknown_or_skipped(dedup):
    book(dedup, A=JAN, B=evolve(JAN, birth_date=None))
    with pytest.raises(NotFound, match="missing birth date"):
        dedup.why(A, B)
    with pytest.raises(NotFound, match="Order C has no person P1"):
        dedup.why(C, A)
