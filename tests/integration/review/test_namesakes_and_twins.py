"""A decision reaches the people whom it is about, and nobody who only looks like them."""

from pathlib import Path

import pytest
from attrs import evolve

from dedup import LinkKey, Order, Person, Refused
from tests.stores import in_memory

A, B = LinkKey("A", "P1"), LinkKey("B", "P1")
JAN = Person("P1", "Jan", "Kowalski", "M", "1980-04-11")


def owner(dedup, order_id, seat="P1"):
    return dedup.customer_for(order_id, seat).id


def golda(seat, first_name):
    return Person(seat, first_name, "Gołda", "K", "2015-02-03")


@in_memory
@pytest.mark.parametrize("cancelled", [False, True])
def test_a_twin_is_not_taken_for_a_short_form(dedup, cancelled):
    twins = Order("E", [golda("P1", "Alina"), golda("P2", "Alicja")])
    dedup.take([Order("A", [golda("P1", "Alicja")]), Order("B", [golda("P1", "Ala")]), twins])
    dedup.review.same(A, B)
    dedup.take([Order("B", status="cancelled")] * cancelled + [Order("F", [golda("P1", "Alina")])])
    assert owner(dedup, "F") == owner(dedup, "E") != owner(dedup, "E", "P2") == owner(dedup, "A")


@in_memory
@pytest.mark.parametrize("account", ["L-222", None])
def test_parted_namesakes_stay_apart_when_one_rebooks(dedup, account):
    other = evolve(JAN, lde_id=account)
    dedup.take([Order("A", [evolve(JAN, phone="601240118")]), Order("B", [other])])
    dedup.review.different(A, B)
    dedup.take([Order("C", [other])])
    dedup.take([Order("B", status="cancelled")])
    assert owner(dedup, "A") != owner(dedup, "C")


def file(path, *rows):
    head = "order_id,order_person_id,first_name,last_name,gender,birth_date,email"
    Path(path).write_text("\n".join([head, *rows]), "utf-8")
    return path


def test_a_wrong_first_name_column_costs_no_erasure_and_no_decision(dedup, tmp_path):
    def rows(hers, his):
        namesakes = (f"{n},P1,{his},Kowalski,M,1980-04-11,{n}@poczta.example" for n in "AB")
        return file(tmp_path / "f.csv", f"L,P1,{hers},Kurant,K,1971-03-18,", *namesakes)

    dedup.import_files([rows("Maria", "Adam")])
    dedup.privacy.erase(owner(dedup, "L"))
    dedup.review.different(A, B)
    before = owner(dedup, "A"), owner(dedup, "B")

    dedup.reload([rows("Lidia", "Jan")])

    assert dedup.customer_for("L", "P1") is None
    assert (owner(dedup, "A"), owner(dedup, "B")) == before
    assert dedup.customer(before[0]).first_name == "Jan"


def test_a_new_key_brings_no_older_order_back(new_dedup, tmp_path):
    older = file(tmp_path / "1.csv", "A,P1,Olga,Kurant,K,1971-03-18,")
    later = file(tmp_path / "2.csv", "A,P1,Piotr,Wrona,M,1980-04-11,")
    dedup = new_dedup(identifier_key="a new and long enough key")
    dedup.import_files([older])
    dedup.import_files([later])
    with pytest.raises(Refused, match="later files"):
        dedup.reload([older], new_key=True)
    assert dedup.customer_for("A", "P1").first_name == "Piotr"
