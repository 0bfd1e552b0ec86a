import logging
import re

import pytest

from dedup.entrypoints.web import logins
from tests.integration.web.examples import ANNA, as_json, link, on_record, text_of

TOKENS = {"token": "operators", "service_token": "shop", "metrics_token": "graphs"}
PROXY = {"user_header": "X-User", "trusted_proxies": ("192.0.2.0/28",)}
SPLIT = {"a": "L1/P1", "b": "L2/P1", "verdict": "different"}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_a_service_gets_an_id_and_a_verdict_and_its_lookup_goes_on_record(dedup, new_client):
    person = {name: value for name, value in as_json(ANNA).items() if name not in ("id", "role")}
    headers = bearer("shop") | {"X-Operator": "ewa"}
    reply = new_client(**TOKENS).post("/api/lookup", json=person, headers=headers)
    anna = dedup.customer_for("A1", "P1").id
    assert reply.json() == {"customer_id": anna, "verdict": "certain"}
    assert on_record(dedup) == [("service", "lookup", f"customer {anna}")]


def test_a_browser_signs_in_with_a_name_and_comes_back_to_its_page(dedup, new_client):
    browser = new_client(browser=True, **TOKENS)
    form = {"name": "Żaneta Bem", "back": browser.get("/skipped?q=zofia").url.params["back"]}
    for wrong in ({"token": "shop"}, {"token": "ż"}, {"token": "operators", "name": " "}):
        assert browser.post("/sign-in", data=form | wrong).status_code == 401
    page = browser.post("/sign-in", data=form | {"token": "operators"})
    assert (page.url.path, page.url.params["q"]) == ("/skipped", "zofia")
    assert "HttpOnly" in page.history[0].headers["set-cookie"]
    assert {operator for operator, *_ in on_record(dedup)} == {"Żaneta Bem"}
    browser.post("/sign-out")
    assert browser.get("/review").url.path == "/sign-in"


def test_a_session_outlasts_a_restart_but_not_a_new_token_or_the_day(new_client, monkeypatch):
    browser = new_client(browser=True, token="old")
    browser.post("/sign-in", data={"name": "Ewa", "token": "old"})
    cookie = {"Cookie": f"dedup_session={browser.cookies['dedup_session']}"}
    assert new_client(token="old").get("/", headers=cookie).status_code == 200
    assert new_client(token="new").get("/", headers=cookie).status_code == 401
    monkeypatch.setattr(logins, "SESSION_SECONDS", -1)
    assert new_client(token="old").get("/", headers=cookie).status_code == 401


def test_a_trusted_proxy_names_the_operator(dedup, new_client):
    proxy = new_client(peer="192.0.2.7", **PROXY)
    assert proxy.get("/skipped", headers={"X-User": "ewa", "X-Operator": "ola"}).status_code == 200
    assert on_record(dedup) == [("ewa", "list", "link A1/P2")]
    assert proxy.get("/").status_code == 401
    assert proxy.get("/", headers=[("X-User", "ola"), ("X-User", "ewa")]).status_code == 401


@pytest.mark.parametrize("back", ["//other.example", "https://other.example", "/\\x", "/\t/x"])
def test_no_link_redirects_out_of_the_console(console, back):
    reply = console.get("/language", params={"to": "pl", "back": back}, follow_redirects=False)
    assert reply.headers["location"] == "/"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_cannot_act_for_an_operator(dedup, script, headers):
    pair = {"a": link("L1"), "b": link("L2")}
    assert script.post("/compare", data=SPLIT, headers=headers).status_code == 403
    assert script.post("/api/decisions/different", json=pair, headers=headers).status_code == 403
    assert dedup.review.decisions() == []


def test_a_form_of_unknown_origin_is_refused_by_pages_and_api_alike(dedup, script):
    assert script.post("/compare", data=SPLIT).status_code == 403
    confirm = f"/api/customers/{dedup.customer_for('L1', 'P1').id}/confirm"
    assert script.post(confirm, headers={"Content-Type": "text/plain"}).status_code == 415
    assert dedup.review.decisions() == []


def test_another_site_may_link_to_a_page_but_not_embed_it(script):
    def fetched_as(kind):
        return script.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": kind})

    assert [fetched_as(kind).status_code for kind in ("document", "image")] == [200, 403]


def test_only_the_consoles_own_host_names_are_answered(new_client):
    client = new_client(allowed_hosts=("dedup.example",))
    for status, hosts in (
        (200, ("localhost:81", "127.0.0.1", "[::1]:81", "Dedup.Example:443")),
        (400, ("other.example", "localhost.other.example", "a@localhost", "[")),
    ):
        for host in hosts:
            assert client.get("/api/status", headers={"Host": host}).status_code == status, host


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_the_limit_is_refused(new_client, chunked):
    body = b'{"orders": []}' + b" " * 10_000
    reply = new_client(max_request_bytes=10_000).post(
        "/api/orders",
        content=iter([body]) if chunked else body,
        headers={"Content-Type": "application/json"},
    )
    assert (reply.status_code, reply.json()["error"]) == (413, "too_large")


@pytest.mark.parametrize("address", ["/review", "/api/review", "/customers/999", "/nothing"])
def test_no_answer_is_cached_or_may_load_from_elsewhere(console, address):
    reply = console.get(address)
    assert reply.headers["cache-control"] == "no-store"
    assert reply.headers["content-security-policy"].startswith("default-src 'none'")
    assert not re.search(r'(src|href|action)="(?![/#])|="//', reply.text)


def test_an_unforeseen_error_shows_and_logs_none_of_its_text(dedup, console, caplog, monkeypatch):
    def fail(text, *_):
        raise ValueError(text)

    monkeypatch.setattr(dedup, "find", fail)
    monkeypatch.setattr(logging.getLogger("dedup"), "handlers", [caplog.handler])
    page = console.get("/search?q=Wierzbicka")
    assert (page.status_code, "Wierzbicka" in text_of(page)) == (500, False)
    logged = str([vars(record) for record in caplog.records if record.name.startswith("dedup")])
    assert "Unexpected ValueError" in logged
    assert "Wierzbicka" not in logged
