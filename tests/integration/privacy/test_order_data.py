"""Order data is redacted at any depth: on the way in, and again at an erasure."""

import pytest
from attrs import evolve

from dedup import ErasedOrderData, Item, Order, Person
from dedup.application.intake.redaction import without_its_people
from dedup.domain.privacy.leftovers import WITHHELD
from tests.integration.people import ANNA, JAN, PIOTR, order
from tests.integration.privacy.shop import ELA, HER_TRACES, TOMEK
from tests.stores import on_postgresql

HER = evolve(
    ELA,
    email="ela.j@poczta.example; praca@firma.example",
    street="ul. Klonowa 7",
    lde_id="LDE-70412",
)
MENTIONS = [
    "Jastrzębska E. tel. 605 318 442",
    "Jastrzębska E.",
    "Zaliczka od Elżbiety Jastrzębskiej",
    "Zwrot dla pani Jastrzębskiej",
    "Ela Jastrzębska",
    "JASTRZEBSKA/ELZBIETA MRS",
    "Elżbieta Maria Jastrzębska",
    "kopia: PRACA@firma.example",
    "ejastrzebska@inna.example",
    "dzwonić +48 605-318-442",
    605318442,
    "ur. 23.04.1979",
    "79042312345",
    "790423",
    "23 kwietnia 1979",
    "odbiór z Klonowej 7",
    "konto lde-70412",
    "x " * 10_000 + "Elżbieta Jastrzębska",
]
HARMLESS = [
    "Jastrzębia Góra",
    "Hotel Elżbieta",
    "Willa Jastrzębska",
    "Kos, 7 nocy, 2 os.",
    "2025-07-14 06:35",
    "RB-2025-0049911",
    "recepcja@aegean.example",
    "12499.00",
    12499,
    True,
    None,
]


def sell_to_strangers(shop, **data):
    shop.put([order("X1", JAN, **data), order("X2", ANNA, **data)])


def redacted(details):
    return without_its_people(Order("A", [HER], details=details)).details


@pytest.mark.parametrize("value", MENTIONS, ids=lambda value: str(value)[-30:])
def test_a_value_that_mentions_someone_on_the_order_is_withheld(value):
    assert redacted({"a": value}) == {"a": WITHHELD}
    assert redacted({"a": [{"b": value, "room": "DBL"}]}) == {"a": [{"b": WITHHELD, "room": "DBL"}]}


@pytest.mark.parametrize("value", HARMLESS)
def test_a_value_about_the_trip_stays(value):
    assert redacted({"a": value}) == {"a": value}


def test_a_name_in_two_values_or_in_a_key_is_withheld():
    details = {"pax": [{"first": "Elżbieta", "last": "Jastrzębska", "seat": "12A"}]}
    assert redacted(details) == {"pax": [{"first": WITHHELD, "last": WITHHELD, "seat": "12A"}]}
    assert redacted({"seats": {"Elżbieta Jastrzębska": "12A"}}) == {
        "seats": {f"{WITHHELD} 1": WITHHELD}
    }


def test_anyones_email_or_labelled_number_is_withheld_unless_the_column_is_a_suppliers():
    details = {"a": "kuzyn@example.org", "b": "tel. 700 800 901", "agent": "jan@slonce.example"}
    assert redacted(details) == details | {"a": WITHHELD, "b": WITHHELD}


def test_nothing_of_her_reaches_either_database_even_once_her_row_is_blanked(shop):
    details = {f"column {n}": [value] for n, value in enumerate(MENTIONS)}
    details |= {"Karta lojalnościowa": "KL-5519023", "hotel": "Aegean"}
    items = [Item("1", {"pax": ["Elżbieta Jastrzębska"]})]
    spellings = (*HER_TRACES, "praca@", "klonow", "lde-70412", "5519023", "23.04.1979")
    sell_to_strangers(shop, details={"hotel": "Aegean"})
    shop.sell("A", HER, PIOTR, details=details, items=items)
    sent = shop.sink.read(["A"])["A"]
    assert sent.details == {column: [WITHHELD] for column in details} | {
        "Karta lojalnościowa": WITHHELD,
        "hotel": "Aegean",
    }
    shop.erase("A", 1)
    shop.sell("A", Person("", role="orderer"), PIOTR, details=details, items=items)
    assert shop.seats("A") == ["erased", "Piotr"]
    assert shop.sink.read(["A"])["A"].details == sent.details
    assert shop.traces(spellings) == []
    shop.assert_sound()


def test_an_erasure_takes_what_only_her_other_orders_show_to_be_hers_and_personal_columns(shop):
    sell_to_strangers(shop, details={"hotel_address": "Kos 1", "extra": "Transfer"})
    shop.sell("A", evolve(ELA, last_name="Borowiec"))
    details = {"opis": "Zaliczka: E. Borowiec", "Uwagi": "cukrzyca", "hotel_address": "Kos 1"}
    shop.sell("B", ELA, details=details, items=[Item("1", {"name": "Transfer", "pax": 2})])
    report = shop.erase("A", 1)
    assert report.order_data == (
        ErasedOrderData("B", "Uwagi", "column"),
        ErasedOrderData("B", "opis", "name"),
    )
    sent = shop.sink.read(["B"])["B"]
    assert sent.details == {"opis": WITHHELD, "Uwagi": WITHHELD, "hotel_address": "Kos 1"}
    assert sent.items[0].details == {"name": "Transfer", "pax": 2}
    shop.assert_sound()
    assert shop.traces(["borowiec", "cukrzyca"]) == []


@on_postgresql
def test_the_planners_statistics_keep_nothing_of_her(shop):
    shop.put([order(name, ELA, PIOTR, details={"uwagi": "cukrzyca"}) for name in "ABC"])
    with shop.store.database.writing() as connection:
        connection.exec_driver_sql("ANALYZE")
    shop.erase("A", 1)
    assert shop.traces([*HER_TRACES, "cukrzyca"]) == []


REMARKS = {
    "opis": "Pszczółkowska - pokój z widokiem",
    "extra": ["nurkowanie Honorata"],
    "zwrot": 27114020040000300,
    "x_forwarded_for": "2001:db8::77",
    "link": "https://sklep.example/r?u=hd71%40poczta.example.com",
    "dopisek": "[personal] Honorata",
    "miejsca": {"Honorata": 3},
}
LEFTOVERS = ["pszcz", "honorata", "271140200", "db8", "hd71"]


def test_only_amounts_dates_and_catalogue_data_outlive_an_erasure(shop):
    kept = {"hotel": "Aegean", "wylot": "2026-07-01", "doplata": "120,00 zł", "noce": 7}
    items = [Item("1", {"for": "P1", "seat": "12A"}), Item("2", {"for": "P2", "seat": "12B"})]
    sell_to_strangers(shop, details={"hotel": "Aegean"})
    data = {"details": kept | REMARKS | {"data": "23.04.79"}, "items": items}
    shop.sell("A", ELA, TOMEK, **data)
    assert ErasedOrderData("A", "opis", "text") in shop.erase("A", 1).order_data
    for cancelled in (False, True):
        if cancelled:
            shop.cancel("A")
        shop.sell("A", ELA, TOMEK, **data)
        sent = shop.sink.read(["A"])["A"]
        assert {name: sent.details[name] for name in kept} == kept
        assert [item.details["seat"] for item in sent.items] == [WITHHELD, "12B"]
        assert shop.traces([*LEFTOVERS, "23.04.79"]) == []
        shop.assert_sound()


def test_text_that_only_her_own_and_her_familys_orders_share_is_no_catalogue_data(shop):
    remark = {"details": {"opis": "cukrzyca"}}
    shop.put([order(name, ELA, TOMEK, **remark) for name in "ABCD"])
    shop.put([order(name, TOMEK, **remark) for name in "EF"])
    shop.erase("A", 1)
    sent = shop.sink.read(list("ABCDEF"))
    assert [name for name in sorted(sent) if sent[name].details == remark["details"]] == ["E", "F"]


def test_text_that_is_added_after_the_erasure_is_judged_too(shop):
    sell_to_strangers(shop, details={"hotel": "Aegean"})
    shop.sell("A", ELA, TOMEK)
    shop.erase("A", 1)
    shop.sell("A", ELA, TOMEK, details={"hotel": "Aegean", "opis": "zwrot za cukrzycę"})
    assert shop.sink.read(["A"])["A"].details == {"hotel": "Aegean", "opis": WITHHELD}


def test_stored_order_data_is_cleaned_only_when_that_is_asked_for(shop):
    kept = {"hotel": "Aegean", "wylot": "2026-07-01", "wlasne": "na życzenie"}
    data = {"details": kept | REMARKS, "items": [Item("1", {"name": "Kos", "uwagi": "wózek"})]}
    shop.sell("A", ELA, TOMEK, **data)
    shop.dedup.submit([order("B", JAN, **data)])
    planned = shop.dedup.privacy.clean_order_data(keep=["wlasne"], dry_run=True)
    assert planned.columns == dict.fromkeys(sorted([*REMARKS, "uwagi"]), 2)
    assert shop.traces(LEFTOVERS) == LEFTOVERS
    assert shop.dedup.privacy.clean_order_data(keep=["wlasne"]) == planned
    shop.dedup.process()
    assert shop.traces([*LEFTOVERS, "wózek"]) == []
    assert [sent.details for sent in shop.sink.read(["A", "B"]).values()] == [kept, kept]
