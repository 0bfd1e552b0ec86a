"""Names as airline systems, old exports and hurried desks write them."""

import pytest

from dedup.domain.matching import libraries
from dedup.domain.matching.matcher import Matcher
from dedup.domain.normalisation.names import Names
from dedup.domain.vocabulary import ExtraWords, vocabulary_with
from tests.matchers import matcher_for
from tests.unit.domain.people import compare, contacts, identity, outcome, person


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("utf-8", "cp1250"),
        ("utf-8", "cp1252"),
        ("utf-8", "latin-1"),
        ("utf-8", "ascii"),
        ("cp1250", "utf-8"),
        ("cp1250", "latin-1"),
        ("iso-8859-2", "latin-1"),
        ("ascii", "ascii"),
    ],
)
def test_a_name_survives_a_wrong_encoding(written, read):
    names = "Małgorzata", "Wiśniewska"
    garbled = [name.encode(written, "replace").decode(read, "replace") for name in names]
    assert garbled != list(names)
    assert identity(*garbled) == identity(*names)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("?", ""),
        ("??????", ""),
        ("\ufffd\ufffd", ""),
        ("Anna ✅", "anna"),
        ("Anna ?", "anna"),
        ("L?", "l"),
        ("?o?", "los"),
    ],
)
def test_no_name_is_made_up_from_letters_that_are_lost(written, read):
    names = Names(vocabulary_with(ExtraWords()))
    assert names.first_name(written) == names.last_name(written) == read


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("Bo&#380;ena", "Luba&nacute;ska"),
        ("Bo%C5%BCena", "Luba\\u0144ska"),
        ("Bożena (wege)", "Lubańska"),
        ("[VIP] Bożena - dziecko", "Lubańska jun."),
        ("Bożena Lubańska", "Lubańska"),
        ("Bożena", "Lubańska Bożena"),
        ("LUBAŃSKA/BOŻENA", "LUBAŃSKA/BOŻENA"),
    ],
)
def test_escapes_notes_and_repeated_words_are_dropped(first, last):
    assert identity(first, last) == identity("Bożena", "Lubańska")


@pytest.mark.parametrize(
    ("written", "folded"),
    [("Sjögren", "sjogren"), ("Kjær", "kjaer"), ("O\u2019Brien", "obrien"), ("Senior", "senior")],
)
def test_real_letters_and_names_are_left_alone(written, folded):
    assert identity(last=written).last_name == folded


@pytest.mark.parametrize("written", ["Nowak z d. Jeż", "Nowak née Jeż", "Nowak (Jeż)"])
def test_a_maiden_name_becomes_a_part_of_the_surname(written):
    assert identity(last=written).last_name == "nowak jez"


@pytest.mark.parametrize(
    ("a", "b", "level"),
    [
        ("Anna", "MSANNA", "same"),
        ("Anna Maria", "ANNAMARIAMRS", "same"),
        ("Kasia", "KASIAMISS", "same"),
        ("Anna Maria", "ANNA MAR", "same"),
        ("Zulema", "ZULEMAMRS", "near"),
        ("Ewa", "EWAKATARZ", "near"),
        ("Małgorzata", "MALGORMRS", "near"),
        ("Antonina", "ANTONI", "near"),
        ("Anna Maria", "Anna bezglutenowa", "near"),
        ("Marta", "Msrta", "near"),
        ("Maria", "MARTAMRS", "different"),
    ],
)
def test_first_names_that_were_glued_or_cut(a, b, level):
    assert compare(identity(a), identity(b)).first_name.level == level


def test_a_boys_name_is_not_his_twin_sisters_cut_short():
    assert outcome(person("Antoni", gender="M"), person("Antonina")) == "apart"


@pytest.mark.parametrize(
    ("a", "b", "level"),
    [
        ("Dvořák", "Dvořáková", "same"),
        ("Svoboda", "Svobodová", "same"),
        ("Hájek", "Hájková", "same"),
        ("Černý", "Černá", "same"),
        ("Kazlauskas", "Kazlauskienė", "same"),
        ("Butkus", "Butkutė", "same"),
        ("Lubańska", "LUBANSKAMRS", "near"),
        ("Jeż", "MRSJEZ", "near"),
        ("Wierzbińska-Gajewicz", "WIERZBINSKAGAJE", "near"),
        ("Gajewicz", "WIERZBINSKAGAJEWICZ", "near"),
        ("Kowal", "Kowalewicz", "different"),
        ("Ivan", "Ivanov", "different"),
    ],
)
def test_surnames_in_other_forms_or_glued_or_cut(a, b, level):
    assert compare(identity(last=a), identity(last=b)).last_name.level == level


@pytest.mark.parametrize("days", [("1986-06-30", "1986-07-01"), ("1985-12-31", "1986-01-01")])
def test_days_are_near_across_the_end_of_a_month_or_a_year(days):
    assert outcome(*(person(born=day, phone="601240118") for day in days)) == "merged"


@pytest.mark.parametrize(
    ("a", "b", "result"),
    [
        ("ola@example.com", "ola+lato@example.com", "flagged"),
        ("o.la90@gmail.com", "ola90@googlemail.com", "flagged"),
        ("o.la90@example.com", "ola90@example.com", "apart"),
    ],
)
def test_addresses_of_one_mailbox_support_each_other_and_are_kept_as_written(a, b, result):
    assert outcome(person(email=a), person(last="Szeląg", email=b)) == result
    assert contacts(email=b) == (f"e:{b}",)


@pytest.mark.parametrize(
    ("target", "newer"),
    [
        ("dedup.domain.matching.libraries.english_nicknames", lambda: {"william": ["wills"]}),
        ("anyascii.__version__", "9.0"),
        ("anyascii.anyascii", str.upper),
        ("phonenumbers.PhoneMetadata.metadata_for_region", lambda _: None),
    ],
)
def test_a_library_that_reads_differently_changes_the_fingerprint(monkeypatch, target, newer):
    today = matcher_for().fingerprint
    monkeypatch.setattr(target, newer)
    assert libraries.library_behaviour.__wrapped__("PL") != libraries.library_behaviour("PL")
    monkeypatch.setattr(
        "dedup.domain.matching.matcher.library_behaviour", libraries.library_behaviour.__wrapped__
    )
    assert Matcher().fingerprint != today
