"""A service gets the same customer id from every route."""

from dedup import Order, Person


def test_an_attached_person_resolves_to_their_customer(dedup, script):
    ewa, undated = (Person("P1", "Ewa", "Gajewicz", "K", born) for born in ("1979-04-16", None))
    customer_id = dedup.take([Order("A", [ewa]), Order("X", [undated])])[0].customer_ids["P1"]
    address = "/api/resolve?order_id=X&order_person_id=P1"
    assert script.get(address).status_code == 404
    dedup.review.attach(("X", "P1"), customer_id)
    assert script.get(address).json() == {"customer_id": customer_id}
