"""Erasure, the access log and sessions, as the console and the API offer them."""

import re
from datetime import date

import pytest

from dedup import Deduplicator
from dedup.entrypoints.web.guesses import FREE_GUESSES, Guesses
from dedup.entrypoints.web.logins import SESSION_COOKIE
from tests.integration.people import PIOTR, order
from tests.integration.privacy.shop import ELA, TOMEK, ZOSIA
from tests.integration.web.examples import text_of

TOKEN = "a-long-and-random-token-0123456789"
EMAIL, PHONE = "ela.j@poczta.example", "+48605318442"


@pytest.fixture
def dedup():
    with Deduplicator.in_memory() as dedup:
        dedup.take(
            [order("A", ELA, ZOSIA, TOMEK, details={"uwagi": "cukrzyca"}), order("B", PIOTR)]
        )
        yield dedup


def confirmation(preview):
    return {"seen": re.search(r'name="seen" value="(.*?)"', preview.text)[1], "sure": "on"}


def sign_in(browser, token=TOKEN):
    return browser.post("/sign-in", data={"name": "Ola", "token": token})


def test_the_preview_says_what_goes_and_why_and_a_contact_can_be_kept(dedup, console):
    preview = console.get("/erase?customer=1")
    assert f"{EMAIL} Goes Nobody else uses it without them. It is on: A/P2" in text_of(preview)
    assert "uwagi · Order A The column's name says that it is about a person." in text_of(preview)
    console.post("/erase?customer=1", data=confirmation(preview) | {"keep": PHONE})
    assert (dedup.customer(3).emails, dedup.customer(3).phones) == ((), (PHONE,))


def test_back_reload_and_a_second_click_all_show_the_records_to_check(console):
    form = confirmation(console.get("/erase?customer=1")) | {"keep": PHONE}
    done = console.post("/erase?customer=1", data=form)
    assert done.history[0].status_code == 303
    again = console.post("/erase?customer=1", data=form)
    from_log = re.search(r'href="(/erased.*?)"', console.get("/access-log").text)[1]
    for page in (done, again, console.get("/erase?customer=1"), console.get(from_log)):
        assert "A/P2" in text_of(page).partition("same contacts")[2]
    assert "had already been erased" in text_of(again)
    assert console.get("/erased?customer=2").status_code == 404


def test_the_api_gives_a_contacts_value_only_when_asked_and_on_record(dedup, script):
    def values(**more):
        reply = script.post("/api/erase/preview", json={"customer_id": 1, **more}).json()
        return [contact["value"] for contact in reply["contacts"]]

    assert (values(), dedup.privacy.access_log()) == ([None, None], [])
    assert values(show_contacts=True) == [EMAIL, PHONE]
    assert [entry.action for entry in dedup.privacy.access_log()] == ["view"]
    assert script.post("/api/erase", json={"customer_id": 1, "seen": "x"}).status_code == 409
    script.post("/api/erase", json={"customer_id": 1, "keep": [EMAIL]})
    assert dedup.customer(2).emails == (EMAIL,)


def test_the_access_log_is_filtered_on_the_page_and_in_the_api(dedup, console, script):
    dedup.privacy.view(1, operator="iza")
    dedup.privacy.export(4, operator="ewa")

    def shown(query):
        page = text_of(console.get(f"/access-log?{query}"))
        return [name for name in ("iza", "ewa") if f" {name} " in page]

    assert shown("person=&operator=&action=&since=&until=") == ["iza", "ewa"]
    assert shown("person=%231") == shown("person=A/P1") == shown("operator=iza") == ["iza"]
    assert shown("action=export") == ["ewa"]
    assert shown(f"until={date(2020, 1, 1)}") == []
    assert console.get("/access-log?person=Kowalski").status_code == 422
    (entry,) = script.get("/api/access-log?order_id=B&order_person_id=P1&since=2020-01-01").json()
    assert entry["operator"] == "ewa"


def test_signing_out_ends_the_session_on_every_server_and_no_other_session(new_client):
    own, colleague, other_server = (new_client(browser=True, token=TOKEN) for _ in range(3))
    sign_in(own)
    sign_in(colleague)
    other_server.cookies.set(SESSION_COOKIE, own.cookies[SESSION_COOKIE])
    assert other_server.get("/api/status").status_code == 200
    own.post("/sign-out")
    assert other_server.get("/api/status").status_code == 401
    assert colleague.get("/api/status").status_code == 200


def test_wrong_tokens_are_slowed_on_the_form_and_in_the_api(new_client):
    browser, now = new_client(browser=True, token=TOKEN), [0]
    browser.app.state.logins.guesses = Guesses(lambda: now[0])

    def call(token):
        return browser.get("/api/status", headers={"Authorization": f"Bearer {token}"})

    assert {sign_in(browser, f"typo{n}").status_code for n in range(FREE_GUESSES)} == {401}
    assert "Try again in 2 s" in text_of(sign_in(browser))
    assert (call(TOKEN).status_code, call("typo").headers["Retry-After"]) == (429, "2")
    now[0] += 2
    assert call("typo").status_code == 401
    assert call(TOKEN).headers["Retry-After"] == "4"
    now[0] += 4
    assert call(TOKEN).status_code == 200


def test_a_script_with_an_outdated_token_keeps_nobody_waiting(new_client):
    script = new_client(token=TOKEN)
    for token, status in [("outdated", 401)] * 2 * FREE_GUESSES + [(TOKEN, 200)]:
        reply = script.get("/api/status", headers={"Authorization": f"Bearer {token}"})
        assert reply.status_code == status


def test_behind_a_trusted_proxy_only_the_client_who_mistyped_waits(new_client):
    proxy = new_client(token=TOKEN, user_header="X-User", trusted_proxies=("127.0.0.1",))
    proxy.app.state.logins.guesses = Guesses(lambda: 0)

    def call(client, token):
        headers = {"Authorization": f"Bearer {token}", "X-Forwarded-For": client}
        return proxy.get("/api/status", headers=headers).status_code

    for n in range(FREE_GUESSES):
        call("192.0.2.1", f"typo{n}")
    assert (call("192.0.2.1", TOKEN), call("192.0.2.2", TOKEN)) == (429, 200)
