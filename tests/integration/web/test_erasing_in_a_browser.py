from playwright.sync_api import expect

from dedup import Deduplicator
from tests.integration.people import order
from tests.integration.privacy.shop import ELA, TOMEK, ZOSIA


def test_an_operator_keeps_a_contact_erases_and_goes_back(page, start, tmp_path):
    store = tmp_path / "store.db"
    with Deduplicator.connect(store) as dedup:
        dedup.take([order("A", ELA, ZOSIA, TOMEK, details={"uwagi": "cukrzyca"})])
    server, main = start("serve", "--db", store), page.get_by_role("main")

    page.goto(f"{server.url}/erase?customer=1")
    main.get_by_role("listitem").filter(has_text="+48605318442").get_by_role("checkbox").check()
    main.get_by_label("cannot be undone").check()
    main.get_by_role("button", name="Erase for good").click()
    main.get_by_role("link", name="A/P2").click()
    expect(main).to_contain_text("605 318 442")
    expect(main).not_to_contain_text("poczta.example")
    for _ in ("to the outcome", "to where the form was"):
        page.go_back()
        expect(main).to_contain_text("The data has been erased")
        expect(main.get_by_role("link", name="A/P3")).to_be_visible()

    page.goto(f"{server.url}/access-log")
    main.get_by_label("Action").select_option("erase")
    main.get_by_role("button", name="Filter").click()
    expect(main.get_by_role("row")).to_have_count(2)
