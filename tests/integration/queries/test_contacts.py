"""A customer's best e-mail and phone are their own, not an agency's or the orderer's."""

from datetime import UTC, datetime

import pytest
from attrs import evolve

from dedup import NotFound, Order, Person

OFFICE = {"email": "biuro@example.org", "phone": "22 555 01 77"}
HOME = {"email": "anna@example.com", "phone": "601 234 987"}
ANNA = Person("P1", "Anna", "Sobczak", "K", "1985-03-15", "orderer")
IGOR = Person("P2", "Igor", "Sobczak", "M", "2014-06-01")
SURNAMES = ("Bielak", "Cichoń", "Drabik", "Fijał", "Gajda", "Hajduk", "Jurek", "Kania", "Lisiak")


def sold(order_id, year, *people):
    return Order(order_id, people, modified_at=datetime(year, 1, 1, tzinfo=UTC))


def contacts(dedup, order_id, person_id="P1"):
    found = dedup.contacts(dedup.customer_for(order_id, person_id).id)
    assert found in [judged for _, judged in dedup.customers_with_contacts()]
    return found


def test_the_best_are_the_newest_that_have_not_been_replaced(dedup):
    dedup.take([sold("A", 2023, evolve(ANNA, email="typo@example.com"))])
    dedup.take([sold("A", 2024, evolve(ANNA, email="new@example.com; also@example.com"))])
    dedup.take([sold("B", 2020, evolve(ANNA, **HOME))])
    found = contacts(dedup, "A")
    assert (found.best_email, found.best_phone) == ("new@example.com", "+48601234987")


@pytest.mark.parametrize(("role", "others"), [("orderer", 2), ("passenger", 10)])
def test_a_contact_becomes_and_stops_being_an_agencys_through_other_peoples_orders(
    dedup, role, others
):
    clients = [
        sold(
            f"C{n}",
            2021,
            Person(
                "P1", "Jan", SURNAMES[n % 9], "M", f"{1950 + 4 * n}-05-{n + 10}", role, **OFFICE
            ),
        )
        for n in range(others)
    ]
    dedup.take([sold("A", 2020, evolve(ANNA, **HOME)), sold("B", 2024, evolve(ANNA, **OFFICE))])
    dedup.take(clients[1:])
    assert contacts(dedup, "A").best_email == "biuro@example.org"
    dedup.take(clients[:1])
    assert contacts(dedup, "A").best_email == "anna@example.com"
    assert contacts(dedup, "A").agencies == ("biuro@example.org", "+48225550177")
    assert (contacts(dedup, "C1").best_email, contacts(dedup, "C1").best_phone) == (None, None)
    dedup.take([Order("C0", status="cancelled")])
    assert contacts(dedup, "A").best_email == "biuro@example.org"


@pytest.mark.parametrize(
    "mother", [ANNA, evolve(ANNA, role="passenger", id="P3"), evolve(ANNA, birth_date=None)]
)
def test_a_contact_copied_onto_the_passengers_is_not_theirs(dedup, mother):
    dedup.take([sold("A", 2024, evolve(mother, **HOME), evolve(IGOR, **HOME))])
    found = contacts(dedup, "A", "P2")
    assert (found.best_email, found.borrowed) == (None, ("anna@example.com", "+48601234987"))


def test_a_child_who_travels_alone_does_not_get_the_mothers_contact(dedup):
    dedup.take([sold("A", 2020, evolve(ANNA, **HOME)), sold("B", 2024, evolve(IGOR, **HOME))])
    dedup.take([sold("C", 2022, evolve(IGOR, phone="602 111 873"))])
    found = contacts(dedup, "B", "P2")
    assert (found.best_email, found.best_phone) == (None, "+48602111873")


def test_a_couple_who_both_order_share_their_mailbox(dedup):
    husband = Person("P1", "Marek", "Lis", "M", "1983-11-02", "orderer", **HOME)
    dedup.take([sold("A", 2020, evolve(ANNA, **HOME)), sold("B", 2024, husband)])
    assert contacts(dedup, "A").best_email == contacts(dedup, "B").best_email == HOME["email"]


def test_a_skipped_orderer_who_travels_keeps_her_contact(dedup):
    orderer, passenger = evolve(ANNA, birth_date=None), evolve(ANNA, id="P2", role="passenger")
    dedup.take([sold("A", 2024, evolve(orderer, **HOME), evolve(passenger, **HOME))])
    assert contacts(dedup, "A", "P2").best_email == HOME["email"]


def test_an_unknown_customer_has_no_contacts(dedup):
    with pytest.raises(NotFound):
        dedup.contacts(7)


@pytest.mark.parametrize(
    ("email", "is_hers"), [("biruo@example.org", False), ("a.sobczak@example.com", True)]
)
def test_an_email_beside_an_agencys_phone_is_the_clients_only_if_it_names_them(
    dedup, email, is_hers
):
    dedup.take(
        sold(name, 2021, evolve(ANNA, last_name=name, first_name=name, **OFFICE))
        for name in SURNAMES
    )
    dedup.take(
        [sold("A", 2024, evolve(ANNA, email=email, phone=OFFICE["phone"], birth_date="1970-02-03"))]
    )
    assert contacts(dedup, "A").best_email == (email if is_hers else None)


@pytest.mark.parametrize(
    ("email", "is_his"), [("ana.sobczak@example.com", False), ("igor14@example.com", True)]
)
def test_an_email_beside_the_orderers_phone_must_hold_the_first_name(dedup, email, is_his):
    igor = evolve(IGOR, email=email, phone=HOME["phone"])
    dedup.take([sold("A", 2024, evolve(ANNA, **HOME), igor)])
    assert contacts(dedup, "A", "P2").best_email == (email if is_his else None)


def test_a_tagged_address_is_judged_as_its_mailbox_and_given_as_written(dedup):
    mother, son = evolve(ANNA, email="an.na+lato@gmail.com"), evolve(IGOR, email="anna@gmail.com")
    dedup.take([sold("A", 2024, mother, son)])
    assert contacts(dedup, "A").best_email == "an.na+lato@gmail.com"
    assert contacts(dedup, "A", "P2").borrowed == ("anna@gmail.com",)
