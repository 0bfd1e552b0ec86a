"""An operator's jobs that span several pages, in Chromium."""

from datetime import date

import pytest
from attrs import evolve
from playwright.sync_api import expect

from dedup import Deduplicator, Person
from tests.integration.web.examples import ANNA, LUKASZ, order, twins, two_doubtful_merges


@pytest.fixture
def serve(page, start, tmp_path):
    """Call it with orders and a path. It gives the page's main part."""

    def run(orders, path):
        with Deduplicator.connect(tmp_path / "store.db") as dedup:
            dedup.take(orders)
        run.url = start("serve", "--db", tmp_path / "store.db").url
        page.goto(run.url + path)
        return page.get_by_role("main")

    return run


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def search(page, words, box="main input[type=search]"):
    page.locator(box).fill(words)
    press(page, "Enter")


def test_attaching_offers_candidates_shows_both_people_and_can_be_taken_back(page, serve):
    undated = evolve(ANNA, birth_date=None, email=None)
    orders = [order("A", ANNA), order("L", LUKASZ), order("SK-1", undated)]
    main = serve(orders, "/person?link=SK-1/P1")
    click(page, "Attach to a customer", "link")
    expect(page.locator("table")).to_contain_text("1990-06-21")
    search(page, "Łukasz")
    expect(page.locator("table")).to_contain_text("Żmijewski")
    page.go_back()
    click(page, "Choose", "link")
    expect(page.locator(".person")).to_contain_text(["SK-1/P1", "anna@example.com"])
    click(page, "Yes, this is one person")
    expect(page.locator(".trips")).to_contain_text("SK-1")
    page.goto(f"{serve.url}/search?q=anna@example.com")
    expect(page.locator("td[data-label=Orders]")).to_have_text("2")

    page.goto(f"{serve.url}/skipped")
    page.get_by_label("Hide those who are attached").check()
    click(page, "Show")
    expect(main).not_to_contain_text("SK-1")
    page.goto(f"{serve.url}/person?link=SK-1/P1")
    click(page, "This is someone else")
    expect(main).to_contain_text("no longer attached")


def test_a_note_outlasts_sort_and_cancel_comes_back_to_the_case(page, serve):
    main = serve(twins(), "/review")
    page.keyboard.type("bliźniaczki")
    page.keyboard.press("Enter")
    press(page, "g")
    click(page, "Cancel", "link")
    expect(main).to_contain_text("Case 1 of 1")
    press(page, "g")
    page.locator(".line").last.get_by_label("Person B").check()
    click(page, "outcome")
    expect(page.get_by_label("Note")).to_have_value("bliźniaczki")


def test_a_note_outlasts_the_end_of_a_sign_in(page, serve, monkeypatch):
    def sign_in():
        page.get_by_label("Your name").fill("Ewa")
        page.get_by_label("Access token").fill("a secret")
        press(page, "Enter")

    monkeypatch.setenv("DEDUP_TOKEN", "a secret")
    main = serve(two_doubtful_merges(), "/review")
    sign_in()
    page.get_by_label("Note").fill("dzwonił")
    page.context.clear_cookies()
    click(page, "Different")
    sign_in()
    expect(main).to_contain_text("Żmijewksi")
    expect(page.get_by_label("Note")).to_have_value("dzwonił")


def test_undoing_a_sorted_duplicate_opens_it_again(page, serve):
    day_later = evolve(LUKASZ, birth_date=date(1985, 3, 13))
    orders = [
        order("A", LUKASZ),
        order("B", evolve(LUKASZ, first_name="Łukaszek")),
        order("C", day_later),
    ]
    main = serve(orders, "/review/duplicates")
    press(page, "g")
    click(page, "outcome")
    click(page, "Save")
    press(page, "u")
    expect(main).to_contain_text("Case 1 of 1")


def test_two_households_can_be_sorted(page, serve):
    jan = Person("P1", "Jan", "Nowak", "M", date(1980, 5, 15))
    homes = [("601240118", "Polna 3", "Radom"), ("703550271", "Leśna 8", "Ełk")] * 2
    people = [evolve(jan, phone=phone, street=street, city=city) for phone, street, city in homes]
    serve(
        [order(f"H{n}", who, year=2020 + n) for n, who in enumerate(people)],
        "/review/sort?link=H0/P1",
    )
    expect(page.locator(".line")).to_have_count(4)


def test_typing_a_word_on_a_settled_case_undoes_nothing(page, serve):
    main = serve(two_doubtful_merges()[2:], "/review")
    press(page, "d")
    page.keyboard.type("uwaga nowa", delay=60)
    page.wait_for_timeout(1_200)
    expect(main).to_contain_text("Different people")
    press(page, "u")
    expect(main).to_contain_text("Case 1 of 1")


def test_a_filter_stays_on_its_page_and_back_works_after_a_number(page, serve, tmp_path):
    main = serve([order("2", ANNA), order("B", LUKASZ), *two_doubtful_merges()[:1]], "/review")
    with Deduplicator.connect(tmp_path / "store.db") as dedup:
        dedup.review.different(("2", "P1"), ("B", "P1"))
    for path, words in (("/skipped", "SK-999"), ("/skipped", "SK-999999"), ("/decisions", "#2")):
        page.goto(serve.url + path)
        heading = page.locator("h1").inner_text()
        search(page, words)
        expect(page.locator("h1")).to_have_text(heading)
    page.goto(f"{serve.url}/search")
    search(page, "85031612341")
    click(page, "Overview", "link")
    page.go_back()
    expect(page.locator("h1")).to_have_text("Search")
    search(page, "#2")
    expect(main.locator("tbody tr").first).to_contain_text("#2")
