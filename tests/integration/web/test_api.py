import json

import attrs
import pytest

from dedup import Deduplicator
from dedup.entrypoints.plain_data import plain
from tests.integration.web.examples import (
    ANNA,
    LUKASZ,
    NO_BIRTH_DATE,
    as_json,
    link,
    on_record,
    two_doubtful_merges,
)

PAIR = {"a": link("L1"), "b": link("L2")}


def submit(script, order_id, *people, **more):
    body = {"orders": [{"id": order_id, "people": list(map(as_json, people)), **more}]}
    return script.post("/api/orders", json=body)


def asked(person):
    return {name: value for name, value in as_json(person).items() if name not in ("id", "role")}


def test_a_submitted_order_is_answered_with_each_persons_customer_id(dedup, script):
    reply = submit(script, "N1", LUKASZ, NO_BIRTH_DATE, total_amount="10.10").json()
    lukasz = dedup.customer_for("L1", "P1").id
    people = [
        {"order_person_id": "P1", "customer_id": lukasz, "skip_reason": None},
        {"order_person_id": "P2", "customer_id": None, "skip_reason": "missing birth date"},
    ]
    receipt = {"order_id": "N1", "state": "processed", "error": None, "people": people}
    assert reply == {"orders": [receipt]}
    assert submit(script, "N1", LUKASZ, NO_BIRTH_DATE, total_amount="10.10").json() == reply
    assert script.get("/api/orders", params={"order_id": "N1"}).json() == receipt


def test_an_unreadable_order_fails_alone_and_becomes_a_dead_letter(script):
    orders = [{"id": "BAD", "people": [as_json(ANNA)] * 2}, {"id": 7, "people": [as_json(ANNA)]}]
    bad, good = script.post("/api/orders", json={"orders": orders}).json()["orders"]
    assert (bad["state"], good["state"], good["order_id"]) == ("failed", "processed", "7")
    (letter,) = script.get("/api/dead-letters").json()
    assert letter["error"] == bad["error"]
    assert script.post(f"/api/dead-letters/{letter['id']}/retry").status_code == 204
    assert script.get("/api/orders?order_id=BAD").json()["state"] == "failed"
    assert script.get("/api/dead-letters").json() == [letter]
    assert "submit the order again" in letter["advice"]


def test_a_malformed_order_is_refused_by_field_without_its_values(dedup, script):
    reply = submit(script, "N1", attrs.evolve(ANNA, role="Wierzbicka"), totl=1)
    assert reply.status_code == 422
    assert {problem["at"] for problem in reply.json()["problems"]} == {
        "body.orders.0.people.0.role",
        "body.orders.0.totl",
    }
    assert "Wierzbicka" not in reply.text
    assert dedup.customer_for("N1", "P1") is None


def test_any_id_resolves_until_the_last_order_is_cancelled(dedup, script):
    old = dedup.customer_for("L1", "P1").id
    submit(script, "L3", LUKASZ)
    now = {"customer_id": dedup.customer_for("L1", "P1").id}
    assert now != {"customer_id": old}
    assert script.get("/api/resolve", params={"customer_id": old}).json() == now
    assert script.get("/api/resolve", params=link("L2")).json() == now
    for order_id in ("L1", "L2", "L3"):
        submit(script, order_id, status="cancelled")
    assert script.get("/api/resolve", params={"customer_id": old}).status_code == 404


def test_a_lookup_recognises_a_returning_customer_and_stores_nobody(dedup, script):
    before = list(dedup.export())
    known = script.post("/api/lookup", json=asked(ANNA)).json()
    stranger = script.post("/api/lookup", json=asked(attrs.evolve(ANNA, first_name="Olga"))).json()
    assert (known["customer_id"], known["orders"]) == (dedup.customer_for("A1", "P1").id, 2)
    assert (stranger["customer_id"], stranger["verdict"]) == (None, "different")
    assert list(dedup.export()) == before


def test_an_operator_decides_and_undoes_under_their_own_name(dedup, script):
    name = {"X-Operator": "Żaneta".encode()}
    number = script.post("/api/decisions/different", json=PAIR, headers=name).json()["decision"]
    assert script.post("/api/why", json=PAIR).json()["rule"] == "operator_different"
    assert script.get("/api/decisions").json()[0]["operator"] == "Żaneta"
    assert script.post("/api/decisions/same", json=PAIR).status_code == 409
    assert script.post(f"/api/decisions/{number}/undo").status_code == 204
    assert script.post("/api/decisions/detach", json={"link": link("A2")}).status_code == 200
    (flagged,) = script.get("/api/review").json()
    assert script.post(f"/api/customers/{flagged['customer_id']}/confirm").json()["decision"]
    assert script.get("/api/status").json()["needs_review"] == 0


def test_the_api_answers_with_all_that_the_library_does(dedup, script):
    dedup.review.same(("A1", "P1"), ("A2", "P1"), note="her passport")
    anna, lukasz = (dedup.customer_for(order_id, "P1") for order_id in ("A1", "L1"))
    export = script.post("/api/export", json={"customer_id": anna.id})
    for reply, expected in (
        (export, dedup.privacy.export(anna.id)),
        (script.get(f"/api/customers/{lukasz.id}"), lukasz),
        (script.post("/api/search", json={"text": "lukasz"}), [lukasz]),
        (script.post("/api/why", json=PAIR), dedup.why(("L1", "P1"), ("L2", "P1"))),
        (script.get("/api/skipped"), dedup.skipped()),
        (script.get("/api/access-log"), dedup.privacy.access_log()),
    ):
        assert json.loads(reply.text.replace('Z"', '+00:00"')) == plain(expected)
    assert script.get("/api/status").json().keys() == plain(dedup.status()).keys()


def test_an_erasure_does_what_its_preview_said_and_goes_on_record(dedup, script):
    subject = {"customer_id": dedup.customer_for("A1", "P1").id}
    preview = script.post("/api/erase/preview", json=subject).json()
    assert preview["erased"] == [link("A1"), link("A2")]
    assert script.post("/api/erase", json=subject).json() == preview
    assert dedup.customer_for("A1", "P1") is None
    assert on_record(dedup) == [("ola", "erase", f"customer {subject['customer_id']}")]


def test_the_description_types_every_reply_and_no_page_loads_from_a_cdn(script):
    paths = script.get("/openapi.json").json()["paths"]
    assert all(path.startswith("/api/") for path in paths)
    for operation in (operation for methods in paths.values() for operation in methods.values()):
        replies = operation["responses"]
        if "204" not in replies:
            (body,) = replies["200"]["content"].values()
            assert body["schema"]
    assert [script.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]


def test_a_store_that_is_down_asks_the_caller_to_come_back(new_client, tmp_path):
    (tmp_path / "store.db").write_text("not a database " * 100)
    with Deduplicator.connect(tmp_path / "store.db") as dedup:
        client = new_client(dedup, browser=True, token="op", service_token="shop")
        page = client.get("/", headers={"Authorization": "Bearer op"})
        reply = client.get("/api/resolve?customer_id=1", headers={"Authorization": "Bearer shop"})
    assert (page.status_code, reply.status_code, reply.headers["retry-after"]) == (503, 503, "5")
    assert "A database is unavailable" in page.text
    assert "store.db" not in reply.text


HUGE = 10**30
ODD_ADDRESSES = (
    *(f"/customers/{HUGE}", "/customers/x", f"/review?made={HUGE}&at=99", "/review?link=%00"),
    *("/search?q=%00", f"/search?q={HUGE}", "/search?q=%25&page=0", "/skipped?after=%00/%2500"),
    *("/person?link=%00/%00", "/compare", "/compare?link=L1/P1&link=A1/P2", "/erase", "/%ff"),
    *("/api/resolve", f"/api/resolve?customer_id={HUGE}", "/api/orders?order_id=%00"),
    *("/api/skipped?after_order_id=%00", "/static/%00", "/returning?of=x", "/language?to=de"),
)
ODD_BODIES = (
    ("/api/orders", '{"orders": [{"id": "1", "modified_at": "0001-01-01T00:00+14:00"}]}'),
    ("/api/orders", f'{{"orders": [{{"id": "1", "details": {{"a": {HUGE}, "b": NaN}}}}]}}'),
    ("/api/orders", r'{"orders": [{"id": "1", "people": [{"id": "1", "city": "\ud800\u0000"}]}]}'),
    ("/api/orders", r'{"\ud800": 1}'),
    ("/api/orders", "[" * 100_000),
    ("/api/lookup", "{}"),
    ("/api/search", r'{"text": "\ud800"}'),
    ("/api/erase", "{}"),
    ("/api/decisions/detach", json.dumps({"link": link("L1"), "note": "\ud800"})),
    (f"/api/decisions/{HUGE}/undo", ""),
    (f"/api/dead-letters/{HUGE}/retry", ""),
)


@pytest.fixture
def stored(new_database):
    with Deduplicator.connect(new_database()) as stored:
        stored.take(two_doubtful_merges())
        yield stored


def test_odd_input_is_answered_and_never_a_server_error(stored, new_client):
    script = new_client(stored)
    statuses = {address: script.get(address).status_code for address in ODD_ADDRESSES}
    for path, body in ODD_BODIES:
        reply = script.post(path, content=body, headers={"Content-Type": "application/json"})
        statuses[path, body[:80]] = reply.status_code
    assert {address: status for address, status in statuses.items() if status >= 500} == {}
