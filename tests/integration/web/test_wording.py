import inspect
import re
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

from dedup import Person
from dedup.domain.comparison import likeness
from dedup.domain.lifecycle import history
from dedup.domain.matching import explanations
from dedup.domain.matching.rules import RULES
from dedup.domain.model import decisions, links
from dedup.entrypoints import web
from dedup.entrypoints.web.wording import POLISH, TEXTS, Wording
from tests.integration.web.examples import order, text_of

PL = Wording("pl")


def test_every_rule_has_a_polish_sentence():
    assert POLISH["rules"].keys() == RULES.keys()


def test_every_likeness_has_polish_words():
    named = {one.how for one in vars(likeness).values() if isinstance(one, likeness.Likeness)}
    inline = set(re.findall(r'Level\.[A-Z]+, "(.+?)"', inspect.getsource(explanations)))
    assert inline
    assert POLISH["likeness"].keys() == named | inline


def test_every_event_cause_and_decision_has_its_words():
    constants = [one for name, one in vars(links).items() if name.isupper()]
    causes = [one for one in constants if isinstance(one, str) and not one.endswith(":")]
    needed = {
        *(
            f"cause.{one}"
            for one in (*causes, decisions.UNDONE, decisions.CONTRADICTED, "no_longer_joined")
        ),
        *(f"event.{one}" for one in get_args(history.Kind)),
        *(f"decision.{one}" for one in get_args(decisions.Action)),
    }
    assert needed - TEXTS.keys() == set()


def test_every_reason_for_skipping_is_told_in_polish(dedup):
    long = [Person("2", "a" * 201), Person("3", postal_code="0" * 2001)]
    dedup.take([order("S", Person("1"), *long, Person("4"))])
    dedup.privacy.erase(("S", "4"))
    assert [PL.skip_reason(one.reason) for one in dedup.skipped(("S", ""))] == [
        "Brak lub błędna wartość: imię, nazwisko, płeć, data urodzenia",
        "Za długa wartość: imię (limit 200)",
        "Za długa wartość: kod pocztowy (limit 2000)",
        "Dane osoby zostały usunięte.",
    ]


def test_every_text_is_in_both_languages_with_the_same_blanks():
    for key, (english, polish) in TEXTS.items():
        blanks = [
            {one[1] for one in Formatter().parse(text)} - {None} for text in (english, polish)
        ]
        assert english, key
        assert polish, key
        assert blanks[0] == blanks[1], key


def test_no_template_asks_for_a_text_that_is_missing():
    templates = Path(web.__file__).with_name("templates").iterdir()
    source = "".join(one.read_text("utf-8") for one in templates)
    asked = set(re.findall(r"""\bt\(["'](\w+\.\w+)["']""", source))
    assert asked
    assert asked - TEXTS.keys() == set()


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
