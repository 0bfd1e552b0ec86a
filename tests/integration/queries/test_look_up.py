import pytest
from attrs import astuple, evolve

from dedup import BadInput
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
    book,
    id_of,
)
from tests.stores import in_memory


def test_looking_up_says_whom_a_person_would_join_and_stores_nothing(dedup):
    book(dedup, A=evolve(JAN, lde_id="L1", phone="500100200"), B=JAN, C=PIOTR)
    jan = id_of(dedup, A)
    before = list(dedup.export()), list(dedup.customers())
    for person, expected in (
        (JAN, (jan, "certain", "same_key_fields", 2)),
        (evolve(JAN, first_name="Janek"), (jan, "certain", "same_key_fields", 2)),
        (KOVALSKY, (jan, "probable", "one_discrepancy", 2)),
        (evolve(KOVALSKY, phone="500100200"), (jan, "certain", "supported_discrepancy", 2)),
        (evolve(JAN, last_name="Wilk", lde_id="L1"), (jan, "certain", "same_lde_id", 2)),
        (ANNA, (None, "different", None, 0)),
    ):
        assert astuple(dedup.look_up(person)) == expected
    assert (list(dedup.export()), list(dedup.customers())) == before
    assert dedup.check() == []


@in_memory
@pytest.mark.parametrize(
    ("stored", "asked", "rule"),
    [
        ([BARTOSZ, BARTLOMIEJ], BARTEK, "fits_two_people"),
        ([evolve(JAN, lde_id="L1")], evolve(JAN, lde_id="L2"), "two_lde_ids"),
        ([evolve(JAN, lde_id="L1")], evolve(ANNA, lde_id="L1"), "lde_id_alone"),
    ],
)
def test_a_match_that_would_be_flagged_is_never_called_certain(dedup, stored, asked, rule):
    book(dedup, **dict(zip("AB", stored, strict=False)))
    found = dedup.look_up(asked)
    assert (found.verdict, found.rule) == ("probable", rule)


@in_memory
def test_a_customers_own_flag_casts_no_doubt_on_an_exact_match(dedup):
    book(dedup, A=evolve(JAN, lde_id="L1"), B=evolve(KOVALSKY, lde_id="L2"), C=KOVALSKY)
    dedup.review.same(A, B)
    book(dedup, D=evolve(JAN, gender="K"))
    assert dedup.customer_for(*A).needs_review
    assert dedup.look_up(evolve(JAN, lde_id="L2")).verdict == "certain"


@in_memory
def test_of_two_namesakes_only_a_contact_makes_one_certain(dedup):
    book(dedup, A=evolve(JAN, phone="500100200"), B=evolve(JAN, phone="600200300"))
    dedup.review.different(A, B)
    assert dedup.look_up(JAN).rule == "fits_two_people"
    found = dedup.look_up(evolve(JAN, phone="600200300"))
    assert (found.customer_id, found.verdict) == (id_of(dedup, B), "certain")


@in_memory
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"birth_date": None}, "missing birth date"),
        ({"last_name": "x" * 999}, "too long"),
        ({"birth_date": 1990}, "birth_date must be"),
        ({"phone": 500100200}, "phone must be"),
    ],
)
def test_a_person_who_cannot_be_identified_is_refused(dedup, fault, words):
    with pytest.raises(BadInput, match=words):
        dedup.look_up(evolve(JAN, **fault))
