"""A store that adopts another's analytics gives up every id that is known there."""

from attrs import evolve

from dedup.testing import MemorySink
from tests.integration.people import ANNA, JAN, A, book, id_of
from tests.mirror import Mirror


def test_an_attached_person_follows_their_customer_to_the_new_id(new_dedup, new_store):
    sink, jan = MemorySink(), evolve(JAN, phone="601 240 118")
    book(new_dedup(store=new_store(), analytics=sink), B=ANNA)
    annas_id = sink.read(["B"])["B"].customer_id
    book(new_dedup(incomplete="attach"), A=jan, X=evolve(jan, birth_date=None))
    dedup = new_dedup(incomplete="attach", analytics=sink)
    mirror = Mirror(dedup, from_export=True)
    assert id_of(dedup, A) == annas_id

    dedup.reconcile(adopt=True)

    assert sink.read(["X"])["X"].customer_id == id_of(dedup, A) != annas_id
    assert dedup.check() == []
    mirror.assert_equals_the_store()
