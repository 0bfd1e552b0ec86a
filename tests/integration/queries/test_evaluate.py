import attrs
import pytest

from tests.integration.people import ANNA, JAN, KOVALSKY, PIOTR, book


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
