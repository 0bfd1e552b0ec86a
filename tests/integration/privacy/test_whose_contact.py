"""Profiles, search, the export and an erasure give one answer to whose a contact is."""

from datetime import date

import pytest
from attrs import evolve

from dedup import BadInput, Item, Person
from tests.integration.people import ANNA, JAN, order
from tests.integration.privacy.shop import ELA, TOMEK, ZOSIA

HOME = {"street": "ul. Klonowa 7", "postal_code": "26-600", "city": "Radom"}


@pytest.mark.parametrize("office", ["biuro.podrozy@gmail.com", "biuro+lato@slonce.example"])
def test_an_agencys_mailbox_does_not_make_a_strangers_row_his(shop, office):
    born = [date(1920 + 8 * n, n + 1, n + 13) for n in range(11)]
    shop.put([order(f"X{day}", Person("", "Adam", "Bem", "M", day, email=office)) for day in born])
    shop.sell("A", evolve(JAN, email=office))
    shop.sell("B", evolve(JAN, email=office, birth_date=None))
    export = shop.dedup.privacy.export(("A", "P1"))
    assert ([row.key for row in export.bookings], export.customer.emails) == ([("A", "P1")], ())
    assert shop.dedup.find("Kowalski").hits[0].contacts.agencies == (office,)
    assert shop.erase("A", 1).erased == (("A", "P1"),)


def test_her_mailbox_goes_from_the_order_on_which_her_child_travelled_alone(shop):
    alone = evolve(ZOSIA, email="ela.j+kolonie@poczta.example", role="orderer")
    shop.sell("A", ELA, ZOSIA)
    shop.sell("B", alone)
    (hit,) = shop.dedup.find("Zofia").hits
    assert (hit.contacts.best_email, alone.email in hit.contacts.borrowed) == (None, True)
    shop.erase("A", 1)
    shop.sell("B", alone)
    assert (shop.seats("B"), shop.traces(["ela.j", "605318442"])) == (["Zofia"], [])
    shop.assert_sound()


@pytest.mark.parametrize(
    ("companion", "stays"),
    [
        (evolve(TOMEK, last_name="Jastrzębski"), True),
        (TOMEK, True),
        (evolve(ZOSIA, last_name="Jastrzębska"), True),
        (ANNA, False),
    ],
    ids=["husband", "partner", "daughter", "friend"],
)
def test_her_address_stays_with_those_who_live_there(shop, companion, stays):
    shop.sell("A", evolve(ELA, **HOME), evolve(companion, **HOME))
    shop.erase("A", 1)
    assert bool(shop.customer("A", 2).street) == stays
    shop.assert_sound()


def test_the_officer_chooses_the_texts_that_may_be_about_someone_else(shop):
    items = [
        Item("1", {"passenger": "P1", "opis": "Kurs nurkowania"}),
        Item("2", {"passenger": "P2", "opis": "Dieta bez glutenu"}),
        Item("3", {"passengers": ["P1", "P2"], "uwagi": "astma"}),
    ]
    details = {"hotel": "Aegean", "opis": "Olek wózek inwalidzki", "info": "woli parter"}
    shop.sell("A", ELA, evolve(TOMEK, first_name="Aleksander"), details=details, items=items)
    privacy, her = shop.dedup.privacy, ("A", "P1")
    (booking,) = privacy.export(her).bookings
    assert booking.details == {"hotel": "Aegean", "opis": "[personal]", "info": "[personal]"}
    assert booking.items == (items[0],)
    id_of = {found.text: found.id for found in privacy.doubtful_texts(her)}
    assert id_of.keys() == {
        details["opis"],
        details["info"],
        '{"passengers":["P1","P2"],"uwagi":"astma"}',
    }
    (booking,) = privacy.export(her, include=[id_of["woli parter"]]).bookings
    assert booking.details == details | {"opis": "[personal]"}
    shop.sell("A", ELA, TOMEK, details={"info": "woli parter, bo mąż o kulach"})
    with pytest.raises(BadInput, match="has changed"):
        privacy.export(her, include=[id_of["woli parter"]])
