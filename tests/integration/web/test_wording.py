from collections import Counter
from string import Formatter

import pytest

from dedup import Person
from dedup.domain.phrases import phrase, phrase_from
from dedup.entrypoints.web import catalogues
from dedup.entrypoints.web.wording import LANGUAGES, Wording
from tests import translations
from tests.integration.web.examples import order, text_of

PL = Wording("pl")


def blanks(text):
    return {name for _, name, _, _ in Formatter().parse(text)} - {None}


def test_every_text_phrase_rule_and_likeness_has_its_polish():
    assert {"no_customer", "compare.apart", "rule.new_surname", "likeness.two roles"} <= {
        code for code, _ in translations.needed()
    }
    assert translations.missing() == [], "`python -m tests.translations` prints the entries"


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_translation_is_filled_in_with_the_blanks_of_its_english(language):
    for entry in catalogues.entries(language):
        english = entry.id[1] if entry.pluralizable else entry.id
        for text in entry.string if entry.pluralizable else [entry.string]:
            assert text, entry.context
            assert blanks(text) == blanks(english), entry.context


def test_a_code_has_one_entry():
    codes = Counter(entry.context for entry in catalogues.entries("pl"))
    assert [code for code, times in codes.items() if times > 1] == []


def test_a_reworded_error_follows_its_phrase():
    assert {
        (entry.context, entry.id) for entry in catalogues.entries("en")
    } <= translations.phrases()


def test_a_phrase_within_a_phrase_is_translated_too():
    arguments = {"number": 1, "operator": "{ewa}", "day": "2025-01-02", "a": "A/1", "b": "B/1"}
    line = phrase_from("", "contradiction", {**arguments, "verdict": phrase("one_person", "")})
    assert "({ewa}, 2025-01-02): A/1 i B/1 to jedna osoba." in PL.message(line)


@pytest.mark.parametrize(
    "line", ["Plain text.", phrase("unknown", "Plain text."), phrase("no_customer", "Plain text.")]
)
def test_a_cause_stored_by_another_release_is_left_as_it_is(line):
    assert PL.message(line) is None


def test_every_reason_for_skipping_is_told_in_polish(dedup):
    long = [Person("2", "a" * 201), Person("3", postal_code="0" * 2001)]
    dedup.take([order("S", Person("1"), *long, Person("4"))])
    dedup.privacy.erase(("S", "4"))
    assert [PL.skip_reason(person.reason) for person in dedup.skipped(("S", ""))] == [
        "Brak lub błędna wartość: imię, nazwisko, płeć, data urodzenia",
        "Za długa wartość: imię (limit 200)",
        "Za długa wartość: kod pocztowy (limit 2000)",
        "Dane osoby zostały usunięte.",
    ]


def test_polish_numbers_have_spaces_and_a_decimal_comma():
    assert PL.number(1234567.5, 2) == "1\u00a0234\u00a0567,50"


@pytest.mark.parametrize(
    ("setting", "accepted", "word"),
    [
        (None, "pl-PL,pl;q=0.9,en;q=0.8", "Pulpit"),
        (None, "de, pl;q=0.3, en;q=0.7", "Overview"),
        (None, "pl;q=much", "Overview"),
        ("pl", "en", "Pulpit"),
    ],
)
def test_the_language_is_the_companys_or_else_the_browsers(new_client, setting, accepted, word):
    page = new_client(language=setting).get("/", headers={"Accept-Language": accepted})
    assert word in text_of(page)


def test_a_chosen_language_is_remembered_and_keeps_the_page(new_client):
    console = new_client(browser=True, language="en")
    assert "Czy to jedna osoba?" in text_of(console.get("/language?to=pl&back=/review"))
    assert "Pulpit" in text_of(console.get("/"))
