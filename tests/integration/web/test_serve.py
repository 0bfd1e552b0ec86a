import socket
import sqlite3
from contextlib import closing

import httpx2
import pytest
from click.testing import CliRunner

from dedup.entrypoints.cli import main, serve
from dedup.entrypoints.settings.settings import ConsoleSettings
from dedup.entrypoints.web.listener import open_listener
from tests.integration.web.examples import ANNA, as_json, link


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DEDUP_SCAN__INTERVAL_SECONDS", "0.05")


def refusal(tmp_path, *arguments, **environment):
    result = CliRunner().invoke(main, arguments, env=environment)
    assert list(tmp_path.iterdir()) == []
    (line,) = result.stderr.splitlines()
    return result.exit_code, line


@pytest.mark.parametrize("environment", [{}, {"DEDUP_SERVICE_TOKEN": "shop"}])
def test_any_address_but_loopback_is_refused_without_a_login(tmp_path, monkeypatch, environment):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It listened."))
    status, line = refusal(tmp_path, "serve", "--host", "0.0.0.0", **environment)
    assert (status, "DEDUP_TOKEN" in line) == (2, True)


def test_with_a_login_any_address_may_be_used(monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda address, **_: address)
    assert open_listener("0.0.0.0", 8000, ConsoleSettings(token="a secret")) == ("0.0.0.0", 8000)


def test_a_source_that_only_a_person_can_mend_stops_the_server(start, tmp_path):
    (tmp_path / "exchange.db").touch()
    server = start("serve", "--source", "exchange.db")
    assert server.process.wait(60) == 1
    assert "Error: The source database has no table" in server.stop()[1]


@pytest.mark.parametrize(
    ("environment", "remedy"),
    [
        ({"DEDUP_CONSOLE__USER_HEADER": "X-User"}, "trusted_proxies"),
        ({"DEDUP_CONSOLE__TRUSTED_PROXIES": "proxy"}, "addresses or networks"),
        ({"DEDUP_TOKEN": "one", "DEDUP_SERVICE_TOKEN": "one"}, "its own secret"),
    ],
)
def test_a_login_that_would_protect_nothing_is_refused(tmp_path, environment, remedy):
    status, line = refusal(tmp_path, "serve", "--port", "0", **environment)
    assert (status, remedy in line) == (2, True)


def test_a_taken_port_is_told_in_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, line = refusal(tmp_path, "serve", "--port", str(taken.getsockname()[1]))
    assert (status, "--port" in line) == (1, True)


@pytest.mark.parametrize("command", [("serve",), ("demo", "--serve", "--folder", "demo")])
def test_a_missing_web_extra_is_told_in_one_line(tmp_path, monkeypatch, command):
    monkeypatch.setattr(serve, "find_spec", lambda _: None)
    status, line = refusal(tmp_path, *command)
    assert (status, "`web` extra" in line) == (1, True)


def test_work_goes_on_while_analytics_is_down_and_no_log_names_anyone(start, tmp_path, eventually):
    analytics = tmp_path / "analytics.db"
    analytics.write_text("not a database " * 100)
    server = start("serve", "--analytics", analytics)
    with httpx2.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        orders = [{"id": order_id, "people": [as_json(ANNA)]} for order_id in ("A1", "A2")]
        assert client.post("/api/orders", json={"orders": orders}).status_code == 200
        assert client.post("/api/decisions/detach", json={"link": link("A2")}).status_code == 200
        assert client.get("/returning").status_code == 503
        analytics.unlink()
        assert eventually(lambda: client.get("/api/status").json()["pending"] == 0)

        assert "Wierzbicka" in client.get("/search?q=Wierzbicka").text
        assert client.get("/customers/Wierzbicka").status_code == 422
        assert client.get("/Wierzbicka").status_code == 404
        assert client.post("/api/lookup", json={"city": ["Wierzbicka"]}).status_code == 422
        assert 'dedup_queue_depth{queue="outbox"} 0' in client.get("/metrics").text
    status, log = server.stop()
    with closing(sqlite3.connect(analytics)) as database:
        assert (
            len(database.execute("SELECT DISTINCT customer_id FROM analytics_orders").fetchall())
            == 2
        )
    assert (status, '"/search"' in log, "wierzbicka" in log.lower()) == (0, True, False)


def test_the_demo_opens_the_console_on_its_own_databases(start, tmp_path, monkeypatch):
    monkeypatch.setenv("DEDUP_ANALYTICS", "real.db")
    server = start("demo", "--rows", 100, "--folder", "demo", "--serve")
    page = httpx2.get(f"{server.url}/returning", trust_env=False, timeout=60)
    assert "Customers by year" in page.text
    assert server.stop()[0] == 0
    assert not (tmp_path / "real.db").exists()
