"""Attaching a skipped person by hand, in the console and through the API."""

import re

import pytest
from attrs import evolve

from dedup import Deduplicator, Settings
from tests.integration.web.examples import ANNA, NO_BIRTH_DATE, attribute, link, order, text_of

SKIPPED = ("A1", "P2")


@pytest.fixture
def attaching():
    """The rules attach X to Anna, and nothing supports Y."""
    undated = evolve(ANNA, birth_date=None)
    alone = evolve(undated, email=None, phone=None)
    with Deduplicator.in_memory(settings=Settings(incomplete="attach")) as dedup:
        dedup.take([order("A", ANNA), order("X", undated), order("Y", alone)])
        yield dedup


def customer_of(dedup, key=SKIPPED):
    return next(row.customer_id for row in dedup.export() if row[:2] == key)


def send_form(console, page, **typed):
    action, fields = re.search(r'(?s)action="(/skipped/\w+)">(.*?)</form>', page.text).groups()
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', fields))
    return console.post(action, data=hidden | typed)


def test_an_operator_attaches_a_person_on_their_page(dedup, console):
    lukasz = customer_of(dedup, ("L1", "P1"))
    assert console.get("/skipped/attach?link=A1/P2&customer=99").status_code == 404
    page = console.get(f"/skipped/attach?link=A1/P2&customer={lukasz}")
    assert send_form(console, page, customer_id="99").status_code == 404
    assert "attached to this customer" in text_of(send_form(console, page, customer_id=lukasz))
    assert customer_of(dedup) == lukasz
    assert NO_BIRTH_DATE.last_name in text_of(console.get("/decisions"))
    assert "Skipped people" not in text_of(console.get("/"))

    colleagues = send_form(console, page, customer_id=customer_of(dedup, ("A1", "P1")))
    assert (colleagues.status_code, customer_of(dedup)) == (409, lukasz)


def test_the_same_page_takes_a_wrong_attachment_away(attaching, new_client):
    console = new_client(attaching, browser=True)
    done = send_form(console, console.get("/person?link=X/P1"))
    assert "no longer attached" in text_of(done)
    assert customer_of(attaching, ("X", "P1")) is None
    assert attribute(console.get("/person?link=X/P1"), r'href="/skipped/(\w+)') == "attach"


def test_the_api_attaches_and_unattaches(attaching, new_client):
    script, body = new_client(attaching), {"link": link("X"), "note": "her cousin"}
    assert script.post("/api/decisions/unattach", json=body).status_code == 200
    assert script.post("/api/decisions/unattach", json=body).status_code == 409
    body = {"link": link("Y"), "customer_id": 1}
    assert script.post("/api/decisions/attach", json=body).status_code == 200
    assert [row["customer_id"] for row in script.get("/api/skipped").json()] == [None, 1]
    status = script.get("/api/status").json()
    assert (status["skipped"], status["attached"]) == (1, 1)
