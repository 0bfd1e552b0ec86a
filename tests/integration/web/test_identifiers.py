"""Identifiers and own contacts in the console and the API."""

import logging
import re

import pytest
from attrs import evolve

from dedup import Deduplicator, LinkKey, Order, Person, Settings
from dedup.entrypoints.web.link_text import link_text
from tests.pesels import KEY, pesel

HERS = pesel()
ANNA = {"first_name": "Anna", "last_name": "Sobczak", "gender": "K", "birth_date": "1985-03-15"}


@pytest.fixture
def dedup():
    with Deduplicator.in_memory(settings=Settings(identifier_key=KEY)) as dedup:
        yield dedup


def submit(script, order_id, **fields):
    people = [{"id": "P1", **ANNA, **fields}]
    return script.post("/api/orders", json={"orders": [{"id": order_id, "people": people}]})


def test_a_pesel_joins_and_finds_but_no_page_reply_or_log_shows_it(dedup, script, console, caplog):
    caplog.set_level(logging.DEBUG, "dedup")
    numbers = {"pesel": int(HERS), "passport": None, "loyalty_card": "RC77001"}
    replies = [
        submit(script, "A", identifiers=numbers),
        submit(script, "B", last_name="Wrona", identifiers=numbers),
        script.post("/api/lookup", json={**ANNA, "last_name": "Lis", "identifiers": numbers}),
        script.post("/api/search", json={"text": HERS}),
    ]
    (customer,) = dedup.customers()
    assert replies[2].json()["customer_id"] == customer.id
    assert "Wrona" in replies[3].text
    pages = [
        console.get(f"/customers/{customer.id}"),
        console.get(
            "/compare", params={"link": [link_text(LinkKey(order, "P1")) for order in "AB"]}
        ),
        console.post("/export", params={"customer": customer.id}),
    ]
    assert all("•••" in page.text for page in pages)
    refusals = [submit(script, "C", identifiers=bad) for bad in ({HERS: "1"}, {HERS: []}, HERS)]
    assert {reply.status_code for reply in refusals} == {422}
    shown = [reply.text for reply in (*replies, *pages, *refusals)]
    shown += [caplog.text, repr(dedup.privacy.access_log())]
    assert [text for text in shown if re.search(f"{HERS}|RC77001|#[0-9a-f]{{32}}", text)] == []


def test_the_customers_page_marks_an_agencys_contact(dedup, console):
    def booking(order_id, last_name, email):
        return Order(
            order_id,
            [
                Person(
                    "P1",
                    "Anna",
                    last_name,
                    "K",
                    f"198{len(last_name)}-0{len(last_name)}-15",
                    "orderer",
                    email,
                )
            ],
        )

    dedup.take(booking(name, name, "biuro@example.org") for name in ("Lis", "Wrona", "Sobczak"))
    dedup.take([booking("A", "Lis", "anna@example.com")])
    page = console.get(f"/customers/{dedup.customer_for('A', 'P1').id}").text
    assert re.findall(r'<dd>(\S+) <span class="tag \w+">([^<]+)', page) == [
        ("anna@example.com", "own, newest"),
        ("biuro@example.org", "an agency&#39;s"),
    ]


@pytest.mark.parametrize("at", ["/search", "/skipped", "/decisions"])
def test_a_typed_number_stays_out_of_every_address(dedup, console, at):
    anna = Person("P1", **ANNA, phone="601240118", identifiers={"pesel": HERS})
    dedup.take([Order("A", [anna]), Order("B", [evolve(anna, last_name=None)])])

    def type_in(words):
        return console.post("/search", data={"q": words, "at": at}, follow_redirects=False)

    for number in (HERS, pesel(serial=456), f"Anna {HERS}"):
        page = type_in(number)
        assert page.status_code == 200
        assert ("Sobczak" in page.text) == (HERS in number)
        assert not re.search(r'href="[^"]*850315', page.text)
    assert type_in("Sobczak").headers["location"] == f"{at}?q=Sobczak"
    assert type_in("601240118").headers["location"] == f"{at}?q=601240118"
