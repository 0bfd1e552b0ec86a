"""The pages on which an operator finds a caller, their trips and their orders."""

import re
from datetime import date

import pytest
from attrs import evolve

from dedup import Item, Order, Person
from tests.integration.web.examples import (
    ANNA,
    LUKASZ,
    NO_BIRTH_DATE,
    attribute,
    on_record,
    order,
    text_of,
    unreadable,
)

HOTEL = Item("I1", {"amount": "900.00", "product": "Hotel <Kreta>", "rooms": [1, 2]})
NO_GENDER = Person("P3", "Olga", "Bem", None, date(1960, 1, 2))


def follow(console, page, label):
    return console.get(attribute(page, rf'href="([^"]*)">(?:<strong>)?{re.escape(label)}'))


def test_a_search_counts_explains_and_includes_the_skipped(dedup, console):
    page = console.get("/search", params={"q": "Wierzbikca"})
    text = text_of(page)
    assert "1 customer · 1 skipped person" in text
    assert "Wierzbikca : on another order, a typo" in text
    assert "Zofia Wierzbicka Skipped person Missing or unusable: birth date" in text
    anna = dedup.customer_for("A1", "P1").id
    assert on_record(dedup) == [("ola", "search", f"customer {anna}, link A1/P2")]
    assert "Missing or unusable" in text_of(follow(console, page, "Zofia"))


def test_the_api_finds_what_the_console_does(dedup, script):
    found = script.post("/api/find", json={"text": "Wierzbicka", "offset": 1}).json()
    assert (found["customer_count"], found["skipped_count"]) == (1, 1)
    (hit,) = found["hits"]
    assert (hit["customer"], hit["skipped"]["person"]["first_name"]) == (None, "Zofia")
    assert hit["matches"] == [
        {"word": "Wierzbicka", "field": "name", "fit": "exact", "value": "wierzbicka"}
    ]
    assert on_record(dedup) == [("ola", "search", "link A1/P2")]


@pytest.mark.parametrize("address", ["/search?q=lukasz&page=9", "/skipped?page=9"])
def test_a_page_past_the_end_gives_the_first_one(console, address):
    page = console.get(address)
    assert ("page" in page.url.params, page.text.count("<tbody>")) == (False, 1)


def test_skipped_people_are_counted_searched_and_filtered(dedup, console):
    dedup.take([order("B", NO_GENDER, evolve(NO_BIRTH_DATE, last_name="Bem"), LUKASZ)])

    def shown(**filters):
        return text_of(console.get("/skipped", params=filters))

    assert "3 skipped people" in shown()
    assert "birth date (2) Missing or unusable: gender (1)" in shown()
    assert "2 skipped people" in shown(q="bem")
    assert "1 skipped person" in shown(q="bem", reason="missing gender")
    assert "No skipped person fits" in shown(q="lukasz")
    dedup.privacy.erase(("B", "P3"), operator="ola")
    assert "2 skipped people" in shown()


def test_trips_come_by_date_with_links_to_items_and_fellow_travellers(dedup, console):
    as_passenger = evolve(LUKASZ, id="P3", role="passenger")
    crete = order("A/0", LUKASZ, evolve(ANNA, id="P2"), as_passenger, year=2025)
    dedup.take([evolve(crete, items=[HOTEL]), order("Z", LUKASZ, year=2020), Order("B", [LUKASZ])])
    page = console.get("/person?link=L1/P1")
    assert "5 trips" in text_of(page)
    assert re.findall(r'class="id" href="/order[^>]*>(.*?)<', page.text) == [
        "A/0",
        "L1",
        "L2",
        "Z",
        "B",
    ]
    anna = dedup.customer_for("A1", "P1").id
    assert on_record(dedup)[-1] == ("ola", "list", f"customer {anna}")
    assert follow(console, page, "Anna Wierzbicka").url.path == f"/customers/{anna}"
    item = follow(console, page, "Hotel &lt;Kreta&gt;")
    assert ('#item-1"' in page.text, 'id="item-1"' in item.text) == (True, True)
    assert "product Hotel <Kreta> rooms [1, 2]" in text_of(item)


def test_an_order_shows_its_people_and_goes_on_record(dedup, console):
    page = follow(console, console.get("/search?q=a1"), "Open order A1")
    anna = dedup.customer_for("A1", "P1").id
    for expected in ("Order A1 Sold", "1,000.50 PLN", "2 people", f"#{anna}", "Zofia Wierzbicka"):
        assert expected in text_of(page)
    assert on_record(dedup)[-1] == ("ola", "view", f"customer {anna}, link A1/P2")


@pytest.mark.parametrize(
    ("version", "said"),
    [
        (Order("L1", status="cancelled"), "The order was cancelled"),
        (Order("L1", status="in_progress"), "how it was last sold"),
        (Order("N", [ANNA], status="in_progress"), "The order is not sold"),
        (unreadable("L1"), "could not be processed"),
        (unreadable("N"), "could not be processed"),
    ],
)
def test_an_order_that_is_not_simply_sold_is_found_and_says_so(dedup, console, version, said):
    dedup.take([version])
    found = console.get("/search", params={"q": version.id.lower()})
    assert said in text_of(follow(console, found, "Open order"))


@pytest.mark.parametrize("order_id", ["nowhere", "\x00", "x" * 300])
def test_an_unknown_order_is_not_found(console, order_id):
    assert console.get("/order", params={"id": order_id}).status_code == 404


def test_an_erased_traveller_is_nobodys_companion(dedup, console):
    dedup.privacy.erase(("A1", "P2"), operator="ola")
    assert "A1%2FP2" not in console.get("/person?link=A1/P1").text
    assert "Zofia" not in console.get("/order?id=A1").text


@pytest.mark.parametrize("action", ["/detach", "/customers/{id}/confirm"])
def test_a_decision_on_a_customer_who_has_changed_since_is_refused(dedup, console, action):
    def decide(page):
        form = {"link": "L2/P1", "seen": attribute(page, r'name="seen" value="(.*?)"')}
        return console.post(action.format(id=dedup.customer_for("L1", "P1").id), data=form)

    stale = console.get("/person?link=L1/P1")
    dedup.take([order("L2", evolve(LUKASZ, last_name="Żmijweski"))])
    assert (decide(stale).status_code, dedup.review.decisions()) == (409, [])
    assert decide(console.get("/person?link=L1/P1")).status_code == 200


def test_a_customer_with_several_records_can_be_sorted_from_their_page(console):
    address = attribute(console.get("/person?link=L1/P1"), r'href="(/review/sort.*?)"')
    assert "Żmijewksi" in text_of(console.get(address))
