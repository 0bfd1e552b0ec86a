"""A call centre's work, in Chromium, in both languages and on a narrow screen."""

from attrs import evolve
from playwright.sync_api import expect

from dedup import Deduplicator, Item
from tests.integration.web.examples import ANNA, LUKASZ, order, two_doubtful_merges

WORDS = {
    "en": ("1 customer", "a typo", "Order K/1", "1 skipped person"),
    "pl": ("1 klient", "literówka", "Zamówienie K/1", "1 osoba pominięta"),
}


def test_a_callers_words_lead_to_their_trip_and_their_companions(page, start, tmp_path):
    crete = order("K/1", ANNA, evolve(LUKASZ, id="P2", role="passenger"), year=2025)
    with Deduplicator.connect(tmp_path / "store.db") as dedup:
        dedup.take([*two_doubtful_merges(), evolve(crete, items=[Item("1", {"product": "Kreta"})])])
    served = start("serve", "--db", tmp_path / "store.db")
    page.set_viewport_size({"width": 320, "height": 700})

    def sees(selector, text):
        expect(page.locator(selector)).to_contain_text(text)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

    for language, (count, why, heading, skipped) in WORDS.items():
        page.goto(f"{served.url}/language?to={language}&back=/search")
        page.get_by_role("searchbox").fill("Ania Wierzbikca 21 czerwca 1990")
        page.keyboard.press("Enter")
        sees(".found", count)
        sees(".matches", why)
        page.get_by_role("link", name="Anna").click()
        sees(".trips tbody tr:first-child", "Łukasz Żmijewski")
        page.get_by_role("link", name="Kreta").click()
        sees("h1", heading)
        page.get_by_role("link", name="Łukasz").click()
        sees("h1", "Łukasz")
        page.locator("nav a[href='/skipped']").click()
        page.locator(".filters input[type=search]").fill("Zosia")
        page.locator(".filters select").select_option("missing birth date")
        page.locator(".filters button").click()
        sees(".matches", "Zosia")
        sees(".found", skipped)
