from datetime import date

import attrs
import pytest

from dedup import Deduplicator, Person
from dedup.entrypoints.web.side_by_side import marked
from tests.integration.web.examples import (
    ANNA,
    LUKASZ,
    attribute,
    on_record,
    order,
    text_of,
    two_doubtful_merges,
    unreadable,
)


def decide(console, page, verdict, note=""):
    form = {name: attribute(page, rf'name="{name}" value="(.*?)"') for name in "ab"}
    action = attribute(page, r'class="verdicts" method="post" action="(.*?)"')
    return console.post(action, data={**form, "verdict": verdict, "note": note})


def undo(console, page):
    return console.post(attribute(page, r'action="(/review/undo.*?)"'))


def id_of(dedup, order_id):
    return dedup.customer_for(order_id, "P1").id


def test_the_overview_says_what_needs_attention(dedup, console):
    dedup.take([unreadable("BAD")])
    page = text_of(console.get("/"))
    for line in ("Customers 2", "1 Orders that failed", "2 Merges to review", "1 Skipped people"):
        assert line in page


def test_the_most_doubtful_merge_comes_first_with_its_reason_and_the_difference_marked(console):
    page = console.get("/review")
    assert "Case 1 of 2" in text_of(page)
    assert "One detail differs slightly" in text_of(page)
    assert "Surname Żmijewski Żmijewksi" in text_of(page)
    assert page.text.count("<mark>") == 2


def test_case_and_diacritics_are_not_marked_as_differences():
    left, right = marked("Łukasz", "LUKASZZ")
    assert [piece.text for piece in (*left, *right) if piece.differs] == ["Z"]


def test_next_passes_a_case_over_and_wraps_round(console):
    second = console.get(attribute(console.get("/review"), r'data-key="n" href="(.*?)"'))
    assert "Sobczak" in text_of(second)
    assert "Case 1 of 2" in text_of(console.get(attribute(second, r'data-key="n" href="(.*?)"')))


def test_decisions_empty_the_queue_and_are_undone_newest_first(dedup, console):
    page = decide(console, console.get("/review"), "different", "rang both")
    page = decide(console, page, "same")
    assert "Nothing to review" in text_of(page)
    assert id_of(dedup, "L1") != id_of(dedup, "L2")
    assert [(decision.operator, decision.note) for decision in dedup.review.decisions()][1] == (
        "ola",
        "rang both",
    )

    page = undo(console, page)
    assert "Sobczak" in text_of(page)
    assert "Żmijewksi" in text_of(undo(console, page))
    assert dedup.status().needs_review == 2


def test_a_contradiction_is_refused_with_the_reason_in_the_operators_language(dedup, console):
    page = console.get("/review")
    dedup.review.same(("L1", "P1"), ("L2", "P1"), operator="ewa")
    console.headers["Accept-Language"] = "pl"
    refusal = decide(console, page, "different")
    assert refusal.status_code == 409
    assert "To sprzeczne z decyzją 1 (ewa" in text_of(refusal)


def test_a_decision_that_waits_says_so(dedup, console):
    dedup.review.different(("L1", "P1"), ("L2", "P1"))
    dedup.take([order("L2", Person("P1", "Olga", "Bem", "K", date(1960, 1, 2)))])
    assert "Waits One of the people has no order" in text_of(console.get("/decisions"))


@pytest.mark.parametrize("words", ["lukasz", "ŻMIJ", "L2", "L2/P1", "1985-03-12"])
def test_a_customer_is_found_by_name_order_link_or_birth_date(console, words):
    page = text_of(console.get("/search", params={"q": words}))
    assert "Łukasz" in page
    assert "Anna" not in page


def test_a_retired_id_leads_to_its_successor_and_the_history_tells_why(dedup, console):
    old = id_of(dedup, "L1")
    dedup.take([order("L3", LUKASZ)])
    page = console.get(f"/customers/{old}")
    assert page.url.path == f"/customers/{id_of(dedup, 'L1')}"
    assert f"Id {old} is retired" in text_of(page)
    assert f"Merged as customer {id_of(dedup, 'L1')} (formerly {old})" in text_of(page)


def test_a_detached_link_becomes_a_customer_until_that_is_undone(dedup, console):
    page = console.post("/detach", data={"link": "L2/P1"})
    assert page.url.path == f"/customers/{id_of(dedup, 'L2')}"
    assert id_of(dedup, "L1") != id_of(dedup, "L2")
    console.post("/decisions/1/undo", data={"back": "/person?link=L2/P1"})
    assert id_of(dedup, "L1") == id_of(dedup, "L2")


def test_a_merge_is_confirmed_from_the_customers_page(dedup, console):
    page = console.post(f"/customers/{id_of(dedup, 'L1')}/confirm", data={"back": "/decisions"})
    assert "Merge confirmed" in text_of(page)
    assert not dedup.customer_for("L1", "P1").needs_review


def test_any_two_links_can_be_compared_and_joined_even_with_slashes_in_their_ids(dedup, console):
    dedup.take([order("2024/7", Person("1/2%", "Olga", "Bem", "K", date(1960, 1, 2)))])
    search = console.get("/compare", params={"link": "L1/P1"})
    found = console.get(search.url.copy_add_param("q", "olga"))
    page = console.get(attribute(found, r'href="(/compare.*?)"'))
    assert "They are two customers now" in text_of(page)
    assert "They are one customer now" in text_of(decide(console, page, "same"))
    assert dedup.customer_for("2024/7", "1/2%").id == id_of(dedup, "L1")


def test_an_export_is_a_download_and_goes_on_record(dedup, console):
    anna = id_of(dedup, "A1")
    export = console.post(f"/export?customer={anna}")
    assert export.headers["content-disposition"].startswith("attachment")
    assert export.json()["customer"]["emails"] == ["anna@example.com"]
    assert on_record(dedup) == [("ola", "export", f"customer {anna}")]


def test_an_erasure_is_previewed_and_needs_confirming(dedup, console):
    dedup.take([order("C1", Person("P1", "Jan", "Bem", "M", date(1979, 1, 2), email=ANNA.email))])
    anna = id_of(dedup, "A1")
    preview = console.get(address := f"/erase?customer={anna}")
    assert "C1/P1" in text_of(preview).partition("same contacts")[2]
    form = {"seen": attribute(preview, r'name="seen" value="(.*?)"')}
    assert console.post(address, data=form).status_code == 422
    assert dedup.customer(anna)

    assert "has been erased" in text_of(console.post(address, data={**form, "sure": "on"}))
    assert console.get(f"/customers/{anna}").status_code == 404
    assert "Anna" not in text_of(console.get("/skipped"))
    assert ("ola", "erase", f"customer {anna}") in on_record(dedup)


def test_an_erasure_reaches_no_link_that_its_preview_did_not_show(dedup, console):
    dedup.submit([order("A3", ANNA)])
    preview = console.get(address := f"/erase?customer={id_of(dedup, 'A1')}")
    dedup.submit([order("A4", ANNA)])
    form = {"seen": attribute(preview, r'name="seen" value="(.*?)"'), "sure": "on"}
    assert console.post(address, data=form).status_code == 409
    assert dedup.customer_for("A1", "P1")


def test_a_skipped_person_is_listed_with_what_they_lack_and_can_be_erased(console):
    assert "Wierzbicka Female Missing or unusable: birth date" in text_of(console.get("/skipped"))
    address = attribute(console.get("/person?link=A1/P2"), r'href="(/erase.*?)"')
    seen = attribute(console.get(address), r'name="seen" value="(.*?)"')
    console.post(address, data={"seen": seen, "sure": "on"})
    assert "Zofia" not in text_of(console.get("/skipped"))


def test_a_dead_letter_shows_its_cause_until_it_is_discarded(dedup, console):
    dedup.take([unreadable("BAD")])
    page = console.get("/dead-letters")
    assert "Each person's id must be its own text" in text_of(page)
    in_polish = console.get("/dead-letters", headers={"Accept-Language": "pl"})
    assert "Identyfikator każdej osoby musi być niepowtarzalnym" in text_of(in_polish)
    discard = attribute(page, r'action="(\S+/discard)"')
    assert "No order has failed" in text_of(console.post(discard))
    for too_late in (discard, "/dead-letters/retry"):
        assert "had already left the list" in text_of(console.post(too_late))
    assert len(dedup.privacy.access_log(action="discard")) == 1


def test_returning_customers_are_charted_from_analytics(new_client, tmp_path):
    with Deduplicator.in_memory(analytics=tmp_path / "analytics.db") as dedup:
        dedup.submit([*two_doubtful_merges()[:3]])
        dedup.process()
        page = new_client(dedup, browser=True).get("/returning")
    for line in ("Returning 1 50%", "2023 100% 1 of 1", "2024 0% 0 of 1", "PLN 67%"):
        assert line in text_of(page)
    assert page.text.count('<rect class="new"') == 2


def test_with_no_analytics_database_the_report_says_how_to_get_one(console):
    assert "--analytics" in text_of(console.get("/returning"))


def test_viewing_and_searching_go_on_record_by_id_and_without_the_words(dedup, console):
    lukasz = id_of(dedup, "L1")
    for address in (
        "/search?q=lukasz",
        "/search?q=nobodyatall",
        f"/customers/{lukasz}",
        "/skipped",
    ):
        console.get(address)
    assert on_record(dedup) == [
        ("ola", "search", f"customer {lukasz}"),
        ("ola", "search", "nobody"),
        ("ola", "view", f"customer {lukasz}"),
        ("ola", "list", "link A1/P2"),
    ]
    assert f"ola Viewed customer {lukasz}" in text_of(console.get("/access-log"))


def test_what_users_typed_is_shown_as_text(dedup, console):
    markup = '"><blink>x'
    typed = attrs.evolve(
        LUKASZ, id=markup, last_name=f"Bem@{markup}", street=markup, email=ANNA.email
    )
    slip = attrs.evolve(typed, birth_date=date(1985, 12, 3))
    lacking = Person("P2", markup, markup, markup, markup)
    orders = [order(markup, typed, lacking), order("X2", slip), unreadable(f"{markup}2")]
    dedup.take([attrs.evolve(sold, details={"to": markup}, currency=markup) for sold in orders])
    dedup.review.same((markup, markup), ("X2", markup), operator=markup, note=markup)
    customer = dedup.customer_for("X2", markup).id
    for address in (
        *(f"/customers/{customer}", f"/erase?customer={customer}", f"/search?q={markup}"),
        *(f"/compare?link={markup}/{markup}&link=X2/{markup}", f"/person?link={markup}/none"),
        *("/review?made=1", "/decisions", "/skipped", "/dead-letters", "/access-log"),
    ):
        page = console.get(address).text
        assert "<blink" not in page
        assert "&lt;blink" in page, address
