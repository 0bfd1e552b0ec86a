"""The console behind nginx on loopback, which ends TLS and, under one name, signs operators in."""

import shutil
import socket
import subprocess

import httpx2
import pytest
from playwright.sync_api import expect

from dedup import Deduplicator
from tests.conftest import missing
from tests.integration.web.examples import two_doubtful_merges

# Linux gives all of 127/8 to loopback, so the proxy has an address that no other client has.
PROXY = "127.0.0.2"
CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate cert.pem; ssl_certificate_key key.pem;
        location / {{
            {sign_in}
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-User {user};
            proxy_set_header Authorization "";
            proxy_bind {proxy};
            proxy_pass {console};
        }}
    }}
}}
"""
CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
    "-subj /CN=localhost -keyout key.pem -out cert.pem"
)


@pytest.fixture
def dedup(tmp_path):
    with Deduplicator.connect(tmp_path / "store.db") as dedup:
        dedup.take(two_doubtful_merges())
        yield dedup


@pytest.fixture
def behind_nginx(dedup, start, tmp_path, eventually):
    """Call it for the console's own address and the proxy's."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or missing("nginx is missing")
    processes = []

    def is_listening(port):
        assert processes[-1].poll() is None
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    def run(*, signs_in):
        console = start("serve", "--db", tmp_path / "store.db").url
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        subprocess.run(CERTIFICATE.split(), cwd=tmp_path, check=True, capture_output=True)
        (tmp_path / "users").write_text("ewa:{PLAIN}her password\n")
        config = CONFIG.format(
            port=port,
            console=console,
            proxy=PROXY,
            sign_in="auth_basic dedup; auth_basic_user_file users;" if signs_in else "",
            user="$remote_user" if signs_in else '""',
        )
        (tmp_path / "nginx.conf").write_text(config)
        processes.append(subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf"]))
        assert eventually(lambda: is_listening(port))
        return console, f"https://127.0.0.1:{port}"

    yield run
    for process in processes:
        process.terminate()
        process.wait(30)


def decide_a_case(page):
    page.get_by_role("button", name="Same person").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")


def test_the_name_that_the_proxy_verified_goes_on_record(page, dedup, behind_nginx, monkeypatch):
    monkeypatch.setenv("DEDUP_CONSOLE__USER_HEADER", "X-Forwarded-User")
    monkeypatch.setenv("DEDUP_CONSOLE__TRUSTED_PROXIES", PROXY)
    console, proxy = behind_nginx(signs_in=True)
    claimed = {"X-Forwarded-User": "the boss"}
    page = page.context.browser.new_page(
        locale="en-GB",
        ignore_https_errors=True,
        http_credentials={"username": "ewa", "password": "her password"},
        extra_http_headers=claimed,
    )
    page.goto(f"{proxy}/review")
    decide_a_case(page)
    assert [entry.operator for entry in dedup.review.log()] == ["ewa"]
    assert httpx2.get(f"{console}/review", headers=claimed, trust_env=False).status_code == 401


def test_behind_tls_the_session_cookie_is_never_sent_in_the_clear(
    page, dedup, behind_nginx, monkeypatch
):
    monkeypatch.setenv("DEDUP_TOKEN", "a secret")
    _, proxy = behind_nginx(signs_in=False)
    page = page.context.browser.new_page(locale="en-GB", ignore_https_errors=True)
    page.goto(f"{proxy}/review")
    page.get_by_label("Your name").fill("Ola")
    page.get_by_label("Access token").fill("a secret")
    page.keyboard.press("Enter")
    decide_a_case(page)
    assert page.url.startswith(f"{proxy}/review")
    (cookie,) = page.context.cookies()
    assert (cookie["name"], cookie["secure"], cookie["httpOnly"]) == ("dedup_session", True, True)
    assert [entry.operator for entry in dedup.review.log()] == ["Ola"]
