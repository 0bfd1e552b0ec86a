import attrs
import pytest

from dedup import BadInput
from tests.integration.people import ANNA, JAN, KOVALSKY, PIOTR, book
from tests.pesels import KEY, pesel


@pytest.fixture
def store_kind():
    return "memory"


def test_evaluate_gives_the_figures_worked_out_by_hand(dedup, tmp_path):
    nobody = attrs.evolve(ANNA, gender=None)
    book(dedup, A=JAN, B=JAN, C=KOVALSKY, D=PIOTR, E=ANNA, F=nobody, G=ANNA, H=ANNA)
    labels = {"A": "jan", "B": "jan", "C": "cousin", "D": "cousin", "E": "anna", "G": "anna"}
    labels |= {"F": "anna", "Z": "never taken in"}
    truth = tmp_path / "truth.csv"
    truth.write_text(
        "order_id,order_person_id,truth_id\n" + "".join(f"{k},P1,{v}\n" for k, v in labels.items())
    )
    # Claimed pairs: AB, AC, BC, EG. True pairs: AB, CD, EG. Only Anna is right; H has no label.
    assert attrs.asdict(dedup.evaluate(truth)) == {
        "rows": 6,
        "rows_without_customer": 2,
        "people": 3,
        "people_wrong_per_10k": 6666.7,
        "pair_precision": 0.5,
        "pair_recall": 0.66667,
        "mixed_customers": 1,
        "mixed_customers_unflagged": 0,
        "flagged_percent": 33.33,
    }


def test_a_wrong_merge_that_nobody_would_review_is_counted_apart(dedup):
    book(dedup, A=JAN, B=JAN)
    found = dedup.evaluate({("A", "P1"): "one", ("B", "P1"): "another"})
    assert (found.mixed_customers_unflagged, found.people_wrong_per_10k) == (1, 10_000)


def test_the_errors_hold_every_row_of_those_who_are_split_or_mixed(dedup):
    book(dedup, A=JAN, B=JAN, C=PIOTR, D=ANNA, E=ANNA)
    labels = {"A": "jan", "B": "cousin", "C": "cousin", "D": "anna", "E": "anna"}
    found = dedup.evaluate_in_detail({(order, "P1"): who for order, who in labels.items()})
    assert sorted(row[:3] for row in found.errors) == [
        ("cousin", "split and mixed", "B"),
        ("cousin", "split and mixed", "C"),
        ("jan", "mixed", "A"),
    ]


def test_a_pesel_is_hidden_from_the_rules_and_used_as_the_label(new_dedup):
    def holder(person, serial, **changes):
        number = pesel(person.birth_date, person.gender, serial)
        return attrs.evolve(person, identifiers={"pesel": number}, **changes)

    dedup = new_dedup(identifier_key=KEY)
    book(dedup, A=holder(ANNA, 1), B=holder(ANNA, 1, last_name="Wrona"), C=ANNA)
    book(dedup, D=holder(JAN, 2), E=holder(JAN, 3), F=holder(PIOTR, 4))
    # One has no birth date but the PESEL's, and one has somebody else's PESEL.
    book(dedup, G=holder(PIOTR, 4, birth_date=None))
    book(dedup, H=holder(PIOTR, 4, first_name="Kacper", birth_date="2012-04-15"))
    before = list(dedup.export())
    found = dedup.evaluate_in_detail(by="pesel")
    assert [(row.order_id, row.error) for row in found.errors] == [
        ("A", "split"),
        ("B", "split"),
        ("D", "mixed"),
        ("E", "mixed"),
    ]
    accuracy = found.accuracy
    assert (accuracy.rows, accuracy.rows_without_customer, accuracy.people) == (5, 1, 4)
    assert (found.rows_without_label, found.people_seen_twice) == (2, 1)
    assert list(dedup.export()) == before


@pytest.mark.parametrize("asked", [{}, {"by": "loyalty_card"}, {"truth": {}, "by": "pesel"}])
def test_evaluate_needs_exactly_one_kind_of_label(dedup, asked):
    with pytest.raises(BadInput):
        dedup.evaluate(**asked)
