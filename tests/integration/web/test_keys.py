"""The review keys in a browser, whose clock the test sets, so that no step is timed."""

from datetime import datetime

from playwright.sync_api import expect

from dedup import Deduplicator
from tests.integration.web.examples import twins, two_doubtful_merges


def test_only_a_deliberate_key_decides_and_twins_are_sorted(page, start, tmp_path):
    with Deduplicator.connect(tmp_path / "store.db") as dedup:
        dedup.take(two_doubtful_merges())
        server = start("serve", "--db", tmp_path / "store.db")
        posts = []
        page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
        page.clock.install(time=datetime(2026, 1, 1))
        page.clock.pause_at(datetime(2026, 1, 2))
        main, note = page.get_by_role("main"), page.get_by_label("Note")

        def type_slowly(text):
            for letter in text:
                page.keyboard.press(letter)
                page.clock.run_for(250)

        def press(keys):
            with page.expect_navigation():
                type_slowly(keys)
                page.clock.run_for(600 - 250 * len(keys))

        page.goto(f"{server.url}/review")
        page.keyboard.press("Tab")
        expect(note).to_be_focused()
        for text in ("Sounds unlike", "dzwonil syn", "nie", "u nas", "brat"):
            note.fill("")
            page.keyboard.press("Escape")
            type_slowly(text)
            page.clock.run_for(2000)
            expect(note).to_have_value(text)
        assert posts == []

        # Twice on one page, and once more on the next case before it could have been read.
        page.keyboard.press("Enter")
        press("ss")
        expect(main).to_contain_text("Sobczak")
        type_slowly("s")
        page.clock.run_for(2000)
        expect(page.get_by_role("button", name="Same person")).to_be_enabled()
        assert len(posts) == 1
        assert [(entry.action, entry.note) for entry in dedup.review.log()] == [("same", "brat")]

        dedup.take(twins())
        page.goto(f"{server.url}/review?link=T1/P1")
        press("g")
        for name in ("Zofia", "Zosia"):
            page.get_by_role("radiogroup", name=name).get_by_label("Person B").check()
        page.get_by_role("button", name="See the outcome").click()
        expect(page.locator("#outcome .person").last).to_contain_text("Zosia")
        page.set_viewport_size({"width": 320, "height": 700})
        assert page.locator("html").evaluate("html => html.scrollWidth") <= 320
        page.get_by_role("button", name="Save as one decision").click()
        expect(page.get_by_role("status")).to_contain_text("Sorted into people")
        assert dedup.customer_for("T1", "P1").links == (("T1", "P1"), ("T2", "P1"))
