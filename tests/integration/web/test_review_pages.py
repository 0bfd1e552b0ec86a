import re
from datetime import date

import pytest
from attrs import evolve

from dedup import Person
from tests.integration.people import BARTEK, BARTLOMIEJ, BARTOSZ
from tests.integration.web.examples import (
    LUKASZ,
    attribute,
    link,
    order,
    text_of,
    twins,
    two_doubtful_merges,
    unreadable,
)
from tests.integration.web.test_pages import decide, id_of, undo
from tests.stores import on_postgresql

OLGA = Person("P1", "Olga", "Bemowska", "K", date(1960, 1, 2))
L1, L2 = ("L1", "P1"), ("L2", "P1")


@pytest.fixture
def team(new_dedup, new_client):
    """Three cases, and two operators, each on a server of their own."""
    dedup = new_dedup()
    dedup.take(two_doubtful_merges())
    dedup.take([order("O1", OLGA), order("O2", evolve(OLGA, last_name="Bemowksa"))])
    ola, ewa = (new_client(new_dedup(), browser=True) for _ in range(2))
    ewa.headers["X-Operator"] = "ewa"
    return dedup, ola, ewa


def follow(console, page, key):
    return console.get(attribute(page, rf'data-key="{key}" href="(.*?)"'))


def preview(console, page, letters):
    hidden = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page.text)
    choices = [(f"p{at}", letter) for at, letter in enumerate(letters)]
    return console.get("/review/sort", params=[*hidden, *choices])


def save(console, page, note=""):
    action = attribute(page, r'class="verdicts" method="post" action="(.*?)"')
    return console.post(action, data={"note": note})


@pytest.mark.parametrize("address", ["/review", "/compare?link=L1/P1&link=L2/P1"])
def test_same_after_an_order_was_handed_to_a_stranger_saves_nothing(dedup, console, address):
    page = console.get(address)
    dedup.take([order("L2", OLGA)])
    refusal = decide(console, page, "same", "rang him")
    assert refusal.status_code == 409
    assert "This record has changed" in text_of(refusal)
    assert "Łukasz Olga" in text_of(refusal)
    assert 'value="rang him"' in refusal.text
    assert 'data-key="s"' not in refusal.text
    assert dedup.review.decisions() == []


def test_a_decision_on_a_cancelled_order_gives_the_note_back_and_goes_on(dedup, console):
    page = console.get("/review")
    dedup.take([evolve(order("L2"), status="cancelled")])
    refusal = decide(console, page, "same", "rang him")
    assert "no longer there rang him" in text_of(refusal)
    assert "Sobczak" in text_of(follow(console, refusal, "n"))


@on_postgresql
def test_two_operators_get_different_cases_until_none_is_free(team):
    dedup, ola, ewa = team
    olas, ewas = ola.get("/review"), ewa.get("/review")
    assert ("Żmijewksi" in text_of(olas), "Bemowksa" in text_of(ewas)) == (True, True)
    ewas = decide(ewa, ewas, "same")
    assert "Sobczak" in text_of(ewas)
    assert "Colleagues have the remaining cases open" in text_of(decide(ewa, ewas, "same"))
    assert dedup.review.count() == 1


@on_postgresql
def test_the_second_to_decide_is_told_who_was_first_and_can_undo_only_her_own(team):
    dedup, ola, ewa = team
    olas = ola.get("/review")
    ewas = ewa.get(olas.url)
    assert "has this case open too: ola" in text_of(ewas)
    decide(ola, olas, "different")

    refusal = decide(ewa, ewas, "different", "two brothers")
    assert "Not saved. ola has already decided" in text_of(refusal)
    assert 'data-key="u"' not in refusal.text + ewa.get("/review?made=1").text
    assert ewa.post("/review/undo?made=1").status_code == 409

    note = attribute(refusal, r'name="note" value="(.*?)"')
    undo(ewa, decide(ewa, refusal, "different", note))
    assert [(entry.operator, entry.note, entry.undone_by) for entry in dedup.review.log()] == [
        ("ewa", "two brothers", "ewa"),
        ("ola", "", None),
    ]
    assert id_of(dedup, "L1") != id_of(dedup, "L2")
    ewa.post("/decisions/1/undo")
    assert "Undone ewa" in text_of(ola.get("/decisions?by=ola"))


@on_postgresql
def test_the_queues_links_and_next_go_by_case_after_a_colleagues_decision(team):
    dedup, ola, _ = team
    first, second, _ = re.findall(r'href="(/review\?link.*?)"', ola.get("/review/queue").text)
    open_page = ola.get(second)
    dedup.review.same(L1, L2, operator="ewa")
    assert "Sobczak" in text_of(follow(ola, open_page, "n"))
    assert "Bemowksa" in text_of(ola.get(second))
    assert "no longer in the queue Same person · ewa" in text_of(ola.get(first))


def test_a_customer_is_shown_whole_and_sorted_with_one_decision_and_one_undo(dedup, console):
    dedup.take(twins())
    case = console.get("/review?link=T1/P1")
    now, _, after = text_of(case).partition("After “Different people”")
    for name in ("Sofia", "Sofiia", "Zofia", "Zosia"):
        assert f"{name} Melnyk" in now
        assert f"{name} Melnyk" in after
    assert now.count("↔") == 3

    outcome = preview(console, follow(console, case, "g"), "AABB")
    assert re.search("Person A Sofia.*Sofiia.*Person B Zofia.*Zosia", text_of(outcome))
    assert dedup.review.decisions() == []
    page = save(console, outcome, "twins")
    assert "Saved: Sorted into people" in text_of(page)
    assert id_of(dedup, "T1") == id_of(dedup, "T2") != id_of(dedup, "T3") == id_of(dedup, "T4")
    assert console.get("/decisions").text.count("<tr>") == 2
    assert "Melnyk" in text_of(undo(console, page))
    assert id_of(dedup, "T1") == id_of(dedup, "T4")


def test_choices_are_neither_previewed_nor_saved_once_the_customer_has_changed(dedup, console):
    dedup.take(twins())
    sheet = console.get("/review/sort?link=T1/P1")
    outcome = preview(console, sheet, "AABB")
    dedup.take([order("T0", twins()[3].people[0])])
    for page in (preview(console, sheet, "AABB"), save(console, outcome, "twins")):
        assert "This record has changed" in text_of(page)
        assert "Save as one decision" not in text_of(page)
    assert dedup.review.decisions() == []


def test_namesakes_with_one_spelling_are_sorted_record_by_record(dedup, console):
    dedup.take([order(f"N{number}", OLGA) for number in range(3)])
    sheet = console.get("/review/sort?link=N0/P1")
    sheet = console.get(attribute(sheet, r'href="([^"]*singly=1)"'))
    assert "The decision is saved" in text_of(save(console, preview(console, sheet, "ABA")))
    assert id_of(dedup, "N0") == id_of(dedup, "N2") != id_of(dedup, "N1")


def test_the_other_person_whom_a_record_fits_is_shown_and_can_be_given_it(dedup, console):
    dedup.take([order("B1", BARTOSZ), order("B2", BARTLOMIEJ), order("B3", BARTEK)])
    case = console.get("/review")
    assert "fits just as well Bartosz Cieplak" in text_of(case)
    save(console, preview(console, follow(console, case, "g"), "ABB"))
    assert id_of(dedup, "B1") == id_of(dedup, "B3") != id_of(dedup, "B2")


def test_decisions_are_listed_by_name_and_filtered(dedup, console):
    dedup.take([order("L3", LUKASZ)])
    dedup.review.detach(L2, operator="ewa")
    dedup.review.undo(dedup.review.confirm(id_of(dedup, "A1"), operator="ola"))

    def numbers(**query):
        return re.findall(r"#(\d)", text_of(console.get("/decisions", params=query)))

    assert "Łukasz Żmijewksi L2/P1 ≠ Łukasz Żmijewski L1/P1 , L3/P1" in text_of(
        console.get("/decisions")
    )
    assert numbers(q="", by="", state="") == ["2", "1"]
    assert numbers(q="lukasz") == numbers(by="ewa") == numbers(state="stands") == ["1"]
    assert numbers(q="#2") == numbers(q="A2") == numbers(state="undone") == ["2"]
    assert "No decision fits" in text_of(console.get("/decisions?q=nobody"))


def test_a_page_past_the_end_leads_to_the_first_and_says_so(console):
    page = text_of(console.get("/review/queue?page=7"))
    assert "does not reach that page" in page
    assert "Łukasz" in page


def test_genders_are_words_in_the_readers_language(console):
    page = console.get("/compare?link=L1/P1&link=A1/P1", headers={"Accept-Language": "pl"})
    assert "Płeć Mężczyzna Kobieta" in text_of(page)


def test_retrying_a_letter_that_has_cleared_itself_says_so_and_discard_names_the_order(
    dedup, console
):
    dedup.take([unreadable("BAD")])
    page = console.get("/dead-letters")
    assert "This version of order BAD is given up" in text_of(page)
    dedup.take([order("BAD", OLGA)])
    page = console.post(attribute(page, r'action="(\S+\d)/discard"') + "/retry")
    assert (page.status_code, "had already left the list" in text_of(page)) == (200, True)


@on_postgresql
def test_possible_duplicates_are_shared_out_decided_and_undone_like_merges(team):
    dedup, ola, ewa = team
    for number, name in enumerate(("Halina", "Irena", "Teresa")):
        woman = Person(
            "P1", name, "Gajewicz", "K", date(1950 + number, 3, 4), phone=f"60124011{number}"
        )
        unsure = evolve(woman, birth_date=date(1953 + number, 11, 27))
        dedup.take([order(f"D{number}", woman), order(f"E{number}", unsure)])
    assert [pair["a"]["order_id"] for pair in ola.get("/api/review/suggestions").json()] == [
        "D0",
        "D1",
        "D2",
    ]
    links = re.findall(
        r'href="(/review/duplicates\?.*?)"', ola.get("/review/duplicates/queue").text
    )
    olas, ewas = ola.get("/review/duplicates"), ewa.get("/review/duplicates")
    assert ("Halina" in text_of(olas), "Irena" in text_of(ewas)) == (True, True)

    olas = decide(ola, olas, "same")
    assert id_of(dedup, "D0") == id_of(dedup, "E0")
    assert "First name Teresa" in text_of(olas)
    assert "no longer in the queue" in text_of(ewa.get(links[0].replace("&amp;", "&")))
    assert "Colleagues have the remaining" in text_of(decide(ewa, ewas, "different"))
    olas = undo(ola, olas)
    assert "First name Halina" in text_of(olas)
    assert "First name Teresa" in text_of(follow(ola, olas, "n"))
    assert dedup.review.suggestion_count() == 2


def test_what_an_erasure_kept_is_listed_as_no_operators_decision(dedup, console):
    child = Person("P2", "Jaś", "Bem", "M", date(2019, 1, 2))
    dedup.take([order("O1", OLGA, child), order("O2", evolve(OLGA, last_name="Sobczak"), child)])
    dedup.privacy.erase(dedup.customer_for("O1", "P2").id)
    page = text_of(console.get("/decisions?q=olga"))
    assert "Olga Bemowska = Olga Sobczak O1/P1 , O2/P1 Automatic, at an erasure" in page


def test_the_api_sorts_what_it_showed_and_names_the_cause_of_a_refusal(dedup, script):
    dedup.take(twins())
    groups = [[link("T1"), link("T2")], [link("T3"), link("T4")]]
    seen = script.post("/api/review/case", json={"links": [link("T1")]}).json()["seen"]
    outcome = script.post("/api/review/preview", json={"groups": groups}).json()
    assert [len(customer["record_groups"]) for customer in outcome] == [2, 2]
    body = {"groups": groups, "seen": seen}
    assert script.post("/api/decisions/sort", json=body).json() == {"decision": 1}
    for path, stale in (("sort", body), ("different", {"a": link("T1"), "b": link("T3")})):
        refusal = script.post(f"/api/decisions/{path}", json=stale | {"seen": seen})
        assert (refusal.status_code, refusal.json()["code"]) == (409, "already_decided")
    refusal = script.post(
        "/api/decisions/1/undo?only_own=true", json={}, headers={"X-Operator": "ewa"}
    )
    assert refusal.json()["code"] == "not_own_decision"
    assert [entry["action"] for entry in script.get("/api/decisions/log?by=ola").json()] == ["sort"]
