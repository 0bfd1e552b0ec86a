import re
from html import unescape

import pytest
from fastapi.routing import iter_route_contexts

from dedup import BadInput, Order, Settings
from dedup.entrypoints.web.roles import OPEN, roles_for
from tests.integration.web.examples import on_record

TOKENS = {
    "token": "admins",
    "reviewer_token": "reviewers",
    "viewer_token": "viewers",
    "service_token": "shop",
    "metrics_token": "graphs",
}
PROXY = {"user_header": "X-User", "trusted_proxies": ("192.0.2.0/28",)}
GROUPS = PROXY | {
    "groups_header": "X-Groups",
    "roles": {"viewer": ["calls"], "reviewer": ["data", "qa"], "admin": ["dpo"]},
}
ORIGIN = {"Origin": "http://localhost"}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def routes_of(client):
    """Every route that needs a login, read from the application itself."""
    return {
        (method, re.sub(r"{\w+}", "1", route.path))
        for route in iter_route_contexts(client.app.routes)
        for method in (route.methods or set()) - {"HEAD"}
        if route.path not in OPEN
    }


def opened(client, headers, refused_with=403):
    return {
        route
        for route in routes_of(client)
        if client.request(*route, headers=ORIGIN | headers, follow_redirects=False).status_code
        != refused_with
    }


def test_every_route_has_a_role(script):
    assert len(routes_of(script)) > 70
    assert [route for route in routes_of(script) if not roles_for(*route)] == []


def test_a_route_without_a_role_opens_to_nobody(script):
    script.app.get("/api/forgotten")(lambda: "secret")
    assert script.get("/api/forgotten").status_code == 404


@pytest.mark.parametrize(
    "login", [TOKENS, PROXY, {"service_token": "shop"}, {"viewer_token": "viewers"}]
)
def test_with_a_login_configured_no_page_or_route_answers_without_it(new_client, login):
    client = new_client(**login)
    assert opened(client, {}, 401) == set()
    for headers in (bearer("wrong"), bearer(""), {"X-User": "ewa"}):
        assert client.get("/api/status", headers=headers).status_code == 401
    assert client.get("/healthz").text == "ok\n"


def test_each_token_opens_only_what_it_is_for(new_client):
    client = new_client(**TOKENS)
    assert opened(client, bearer("shop")) == {
        ("POST", "/api/orders"),
        ("GET", "/api/orders"),
        ("GET", "/api/resolve"),
        ("POST", "/api/lookup"),
        ("GET", "/api/changes"),
        ("GET", "/api/changes/latest"),
        ("GET", "/openapi.json"),
    }
    assert opened(client, bearer("graphs")) == {("GET", "/metrics")}
    viewer, reviewer, admin = (
        opened(client, bearer(token)) for token in ("viewers", "reviewers", "admins")
    )
    assert viewer < reviewer < admin == routes_of(client)
    assert {path for method, path in viewer if method == "POST"} == {
        *("/search", "/api/search", "/api/find", "/api/lookup", "/returning/refresh", "/sign-out"),
        "/quality/refresh",
    }
    assert not [path for _, path in viewer if re.search("review|decision|dead|compare", path)]
    assert {path.removeprefix("/api") for _, path in admin - reviewer} == {
        *("/export", "/export/doubtful", "/erase", "/erase/preview", "/erased", "/access-log"),
        *("/orders", "/changes", "/changes/latest", "/metrics"),
        *("/rules/preview", "/rules/policy"),
    }


@pytest.mark.parametrize(
    ("groups", "statuses"),
    [
        (["calls"], [200, 403, 403]),
        (["staff, qa"], [200, 200, 403]),
        (["dpo|calls"], [200, 200, 200]),
        (["staff,dpo2,DPO"], [403, 403, 403]),
        ([], [403, 403, 403]),
        (["dpo", "calls"], [403, 403, 403]),
    ],
)
def test_a_proxys_groups_give_the_role(new_client, groups, statuses):
    proxy = new_client(peer="192.0.2.7", **GROUPS)
    headers = [("X-User", "ewa"), *(("X-Groups", listed) for listed in groups)]
    pages = ("/", "/decisions", "/access-log")
    assert [proxy.get(page, headers=headers).status_code for page in pages] == statuses
    assert new_client(**GROUPS).get("/", headers=headers).status_code == 401


@pytest.mark.parametrize("left_out", ["user_header", "groups_header", "roles"])
def test_half_a_setup_of_groups_is_refused(left_out):
    with pytest.raises(BadInput, match="Set all three"):
        Settings(console={name: value for name, value in GROUPS.items() if name != left_out})


@pytest.mark.parametrize("token", ["viewers", "reviewers"])
def test_pages_offer_only_what_the_role_can_do(dedup, new_client, token):
    dedup.review.different(("L1", "P1"), ("L2", "P1"), operator="ola")
    dedup.take([Order("X", status="unheard of")])
    browser = new_client(browser=True, **TOKENS)
    browser.post("/sign-in", data={"name": "Ewa", "token": token})
    waiting, seen = ["/search?q=anna&beside=A1/P1", "/order?id=X", "/search?q=L1"], set()
    while waiting and len(seen) < 150:
        page = browser.get(address := waiting.pop(0))
        assert page.status_code != 403, address
        for path in re.findall(r'method="post" action="([^"?]+)', page.text):
            assert token.removesuffix("s") in roles_for("POST", path), (address, path)
        found = set(re.findall(r'(?:href|(?<!"post" )action)="(/(?!static|lang)[^"#]*)', page.text))
        waiting += map(unescape, sorted(found - seen))
        seen |= found
    assert {"/skipped", "/returning"} < seen
    assert any(address.startswith("/customers/") for address in seen)


def test_signing_in_again_ends_the_open_session_and_its_role(dedup, new_client):
    browser = new_client(browser=True, **TOKENS)
    browser.post("/sign-in", data={"name": "Ewa", "token": "admins"})
    old = {"Cookie": f"dedup_session={browser.cookies['dedup_session']}"}
    assert browser.post("/sign-in", data={"name": "Iza", "token": "wrong"}).status_code == 401
    assert new_client(**TOKENS).get("/access-log", headers=old).status_code == 200
    browser.post("/sign-in", data={"name": "Iza", "token": "viewers"})
    assert browser.get("/access-log").status_code == 403
    assert new_client(**TOKENS).get("/", headers=old).status_code == 401
    assert ("Ewa", "sign_out", "") in on_record(dedup)


@pytest.mark.parametrize("name", ["erasure", " Erasure "])
def test_nobody_acts_under_the_name_of_an_erasure(dedup, new_client, name):
    browser = new_client(browser=True, **TOKENS)
    assert browser.post("/sign-in", data={"name": name, "token": "admins"}).status_code == 422
    assert not browser.cookies
    with pytest.raises(BadInput, match="your own name"):
        dedup.review.different(("L1", "P1"), ("L2", "P1"), operator=name)


@pytest.mark.parametrize("client", ["198.51.100.7:{}", "[2001:db8::7]:{}", "2001:db8::7"])
def test_wrong_tokens_are_counted_whatever_port_a_proxy_names(new_client, client):
    proxy = new_client(peer="192.0.2.7", token="admins", trusted_proxies=("192.0.2.7",))

    def guess(number, address=client):
        headers = bearer(f"guess {number}") | {"X-Forwarded-For": address.format(4000 + number)}
        return proxy.get("/api/status", headers=headers).status_code

    assert [guess(number) for number in range(7)][-1] == 429
    assert guess(8, "2001:db8::8") == 401
