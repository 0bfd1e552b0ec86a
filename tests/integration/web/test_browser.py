import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from dedup import Deduplicator
from tests.integration.web.examples import ANNA, order, two_doubtful_merges


def test_an_operator_reviews_splits_undoes_retries_and_searches(
    page, start, tmp_path, monkeypatch, eventually
):
    store, analytics = tmp_path / "store.db", tmp_path / "analytics.db"

    def sql(statement):
        with closing(sqlite3.connect(analytics, timeout=30)) as database, database:
            return database.execute(statement).fetchall()

    def customers_of(orders):
        query = f"SELECT DISTINCT customer_id FROM analytics_orders WHERE order_id IN ({orders})"
        return len(sql(query))

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    with Deduplicator.connect(store, analytics=analytics) as dedup:
        dedup.submit(two_doubtful_merges())
        dedup.process()
        dedup.submit([order("LATE", ANNA)])
    sql(
        "CREATE TRIGGER closed BEFORE INSERT ON analytics_orders WHEN NEW.order_id = 'LATE' "
        "BEGIN SELECT RAISE(ABORT, 'the books are closed'); END"
    )
    monkeypatch.setenv("DEDUP_TOKEN", "a secret")
    monkeypatch.setenv("DEDUP_RETRIES__ATTEMPTS", "1")
    monkeypatch.setenv("DEDUP_SCAN__INTERVAL_SECONDS", "0.05")
    server = start("serve", "--db", store, "--analytics", analytics)
    complaints, addresses = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.on("request", lambda request: addresses.append(request.url))
    main = page.get_by_role("main")

    page.goto(f"{server.url}/review")
    page.get_by_label("Your name").fill("Ewa")
    page.get_by_label("Access token").fill("a secret")
    press("Enter")
    expect(main).to_contain_text("Żmijewksi")
    press("n")
    expect(main).to_contain_text("Sobczak")
    press("n")

    # The note holds every shortcut, and neither they nor Enter may decide the case.
    page.get_by_label("Note").press_sequentially("sounds unlike")
    page.keyboard.press("Enter")
    press("d")
    expect(page.get_by_role("status")).to_contain_text("Different people")
    assert eventually(lambda: customers_of("'L1', 'L2'") == 2)
    press("u")
    expect(main).to_contain_text("Żmijewksi")
    assert eventually(lambda: customers_of("'L1', 'L2'") == 1)
    press("s")
    expect(main).to_contain_text("Case 1 of 1")

    page.get_by_role("link", name="Dead letters").click()
    expect(main).to_contain_text("the books are closed")
    sql("DROP TRIGGER closed")
    with page.expect_navigation():
        page.get_by_role("button", name="Retry").click()
    assert eventually(lambda: customers_of("'LATE'") == 1)

    page.keyboard.press("/")
    page.keyboard.type("lukasz")
    press("Enter")
    page.get_by_role("link", name="Łukasz").click()
    expect(main).to_contain_text("sounds unlike")
    expect(main).to_contain_text("Ewa")

    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("link", name="Polski").click()
    expect(main).to_contain_text("Historia")
    for path in ("/", "/review", "/returning", "/decisions", "/skipped", "/person?link=A1/P1"):
        page.goto(server.url + path)
        assert page.locator("html").evaluate("html => html.scrollWidth") <= 390, path

    assert complaints == []
    assert [address for address in addresses if not address.startswith(server.url)] == []
