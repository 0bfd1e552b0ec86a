"""A search understands names as matching does, and ranks, counts and explains what it finds."""

from datetime import date

import pytest
from attrs import astuple, evolve

from dedup import Order, Person
from dedup.application.queries import search
from tests.integration.people import book


def person(name, born, **fields):
    first_name, last_name = name.split(" ", 1)
    gender = "K" if first_name.endswith("a") else "M"
    return Person("P1", first_name, last_name, gender, born and date.fromisoformat(born), **fields)


PEOPLE = {
    "A": person("Anna Nowakowska", "1971-06-01", city="Olsztyn"),
    "B": person("Anna Nowik", "1964-07-02"),
    "C": person("Ania Nowak", "1999-08-23"),
    "D": person("Anna Nowak", "1988-04-03", city="Olsztyn"),
    "Rb-7e": person("Katarzyna Wierzbicka", "1985-03-15", city="Bielsko-Biała"),
    "F": person("Jan Kowalski", "1950-10-14", phone="603 222 456"),
    "G": person("Piotr Lis", "1979-12-25", phone="603222456"),
    "H 1/2": person("Wiktoria Szewczenko", "2001-02-17"),
    "I": person("Marta Olsztyn", "1992-09-19"),
    "S1": person("Zofia Wierzbicka", None, phone="0048 512-300-400", email="Zofia <ZW@poczta.pl>"),
    "S2": evolve(person("Olga Bem", None), birth_date="1986"),
    "S3": evolve(person("Olga Bem", "1960-01-02"), gender=None),
}


@pytest.fixture
def dedup(dedup):
    dedup.take(Order(order_id, [someone]) for order_id, someone in PEOPLE.items())
    return dedup


def orders_of(results):
    return [(hit.customer.links[0] if hit.customer else hit.skipped.key)[0] for hit in results.hits]


def assert_finds(dedup, expected):
    assert {text: orders_of(dedup.find(text)) for text in expected} == expected


def test_names_are_found_in_the_forms_that_matching_accepts(dedup):
    katarzyna = ["Kasia Wierzbicka", "katarzyna wierzbikca", "Katazryna Wierzbicki", "Wierzb, Kat"]
    assert_finds(dedup, {text: ["Rb-7e"] for text in katarzyna})
    assert_finds(dedup, {"Victoria Shevchenko": ["H 1/2"], "Janek Kovalsky": ["F"]})
    assert_finds(dedup, {"Maria": [], "Kowalczyk": [], "Piotr Lin": []})


def test_a_title_before_a_name_is_passed_over_but_may_be_a_surname(dedup):
    book(dedup, Z=person("Mariusz Pan", "1980-02-03"))
    assert_finds(dedup, {"Pani dr Katarzyna Wierzbicka": ["Rb-7e"], "pan Kowalski": ["F"]})
    assert_finds(dedup, {"Pan": ["Z"], "Pan Mariusz": ["Z"], "Jan Pan": []})


def test_a_label_before_a_number_or_a_date_is_passed_over_but_may_be_a_surname(dedup):
    book(dedup, Z=person("Marek Kom", "1980-02-03", phone="722 915 304"))
    assert_finds(dedup, {"Kom Marek ur. 03.02.1980 tel. 722 915 304": ["Z"], "Kom Marek": ["Z"]})
    assert_finds(dedup, {"nr rb-7e": ["Rb-7e"], "Marek tel": []})


def test_every_word_must_match(dedup):
    assert_finds(
        dedup,
        {
            "Anna Nowak Olsztyn": ["D", "A"],
            "Nowak 1988": ["D"],
            "603 222 456": ["F", "G"],
            "Kowalski 603 222 456": ["F"],
            "1950 +48 603-222-456 Jan": ["F"],
            "Nowak 603 222 456": [],
            "kasia bielsko-biala": ["Rb-7e"],
            "Wierzbicka rb-7e": ["Rb-7e"],
            "Nowak rb-7e": [],
        },
    )


def test_a_birth_date_is_read_as_people_say_it(dedup):
    dates = ["15 marca 1985", "15 III 1985 r.", "March 15th, 1985", "15 03 1985", "1985-03"]
    assert_finds(dedup, {text: ["Rb-7e"] for text in [*dates, "Kasia 15.3.1985r.", "1985/3/15"]})
    assert_finds(dedup, {"14 października 1950": ["F"], "04/03/1988": ["D"], "16 marca 1985": []})


def test_ids_are_found_in_any_case(dedup):
    number = dedup.customer_for("Rb-7e", "P1").id
    ids = ["RB-7E", "rb-7e", "#Rb-7e", "rb-7e/p1", f"#{number}", f"Kasia #{number}"]
    assert_finds(dedup, {text: ["Rb-7e"] for text in ids})
    assert_finds(dedup, {"h 1/2": ["H 1/2"], "h 1/2/P1": ["H 1/2"], "rb-7e/p2": []})


def test_the_best_fit_comes_first(dedup):
    assert_finds(dedup, {"Anna Nowak": ["D", "C", "A", "B"], "Olsztyn": ["I", "A", "D"]})


def test_each_hit_says_why_each_word_fits(dedup):
    (hit,) = dedup.find("Kasia Wierzbikca 15 marca 1985 Biel").hits
    assert [astuple(match) for match in hit.matches] == [
        ("Kasia", "name", "form", "katarzyna"),
        ("Wierzbikca", "name", "typo", "wierzbicka"),
        ("15 marca 1985", "birth_date", "exact", "1985-03-15"),
        ("Biel", "city", "beginning", "bielsko"),
    ]


def test_a_retired_id_says_that_it_is_one(dedup):
    retired = dedup.customer_for("F", "P1").id
    book(dedup, Z=PEOPLE["F"])
    (hit,) = dedup.find(f"#{retired}").hits
    assert (hit.customer, hit.matches[0].field) == (dedup.customer(retired), "retired_id")


def test_the_count_is_of_all_pages(dedup):
    pages = [dedup.find("Anna Nowak", offset, 3) for offset in (0, 3, 6)]
    assert [(orders_of(page), page.total) for page in pages] == [
        (["D", "C", "A"], 4),
        (["B"], 4),
        ([], 4),
    ]


def test_skipped_people_are_found_but_not_by_the_released_call(dedup):
    assert_finds(dedup, {text: ["S1"] for text in ("Zosia", "512 300 400", "zw@poczta.pl", "s1")})
    assert_finds(dedup, {"Bem 1986": ["S2"], "2.01.1960": ["S3"], "Wierzbicka": ["Rb-7e", "S1"]})
    results = dedup.find("Wierzbicka")
    assert (results.customer_count, results.skipped_count) == (1, 1)
    assert [customer.first_name for customer in dedup.search("Wierzbicka")] == ["Katarzyna"]


def test_skipped_people_are_filtered_by_words_and_by_reason(dedup):
    assert list(dedup.skip_reasons().items()) == [("missing birth date", 2), ("missing gender", 1)]
    assert orders_of(dedup.find_skipped()) == ["S1", "S2", "S3"]
    assert orders_of(dedup.find_skipped("Wierzbicka")) == ["S1"]
    assert orders_of(dedup.find_skipped("Bem", reason="missing gender")) == ["S3"]
    assert dedup.find_skipped(reason="missing birth date", limit=1).total == 2
    assert dedup.find_skipped(reason="missing\x00").total == 0


def test_the_erased_are_never_found(dedup):
    dedup.privacy.erase(("S3", "P1"), operator="ola")
    dedup.privacy.erase(("F", "P1"), operator="ola")
    assert_finds(dedup, {"S3": [], "F/P1": [], "Kowalski": [], "Bem": ["S2"]})
    assert orders_of(dedup.find_skipped()) == ["S1", "S2"]
    assert dedup.find_skipped(reason="erased").total == 0
    assert dedup.skip_reasons() == {"missing birth date": 2}


def test_someone_whose_data_is_completed_is_found_once(dedup):
    book(dedup, S3=evolve(PEOPLE["S3"], gender="K"))
    results = dedup.find("Olga Bem 1960")
    assert (results.customer_count, results.skipped_count) == (1, 0)


def test_the_results_are_the_same_whether_few_or_many_fit_the_first_word(dedup, monkeypatch):
    texts = ["A. Nowak", "Anna Nowak Olsztyn", "Nowak 1988", "Olga Bem 1986", "Jan 603 222 456"]
    among_few = [dedup.find(text) for text in texts]
    monkeypatch.setattr(search, "_FEW", 0)
    assert [dedup.find(text) for text in texts] == among_few
    assert all(results.hits for results in among_few)


def test_an_order_number_is_found_in_every_source(dedup):
    dedup.take([Order("f", [PEOPLE["I"]])], source_name="old")
    assert dedup.find("F").order_ids == ("F", "old:f")
    assert_finds(dedup, {"OLD:F": ["I"]})


@pytest.mark.parametrize("names", [("William", "Bill"), ("Kaśka", "Kasia"), ("Aleksandra", "Ola")])
def test_either_form_of_a_first_name_finds_the_other(dedup, names):
    book(dedup, X=person(f"{names[0]} Dudek", "1970-05-05"), Y=person(f"{names[1]} Dudek", None))
    assert_finds(dedup, {f"{names[0]} Dudek": ["X", "Y"], f"{names[1]} Dudek": ["Y", "X"]})
