import unicodedata
from datetime import date

import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dedup.application.rulebook import Rules
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.links import Identity
from dedup.domain.vocabulary import ExtraWords
from tests.matchers import matcher_for
from tests.unit.domain.people import contacts, identity, person


@pytest.mark.parametrize(
    ("written", "folded"),
    [
        ("  ŁUCJA ", "lucja"),
        (unicodedata.normalize("NFD", "Bożena"), "bozena"),
        ("Pani mgr inż. Anna", "anna"),
        ("Anna\u00a0Maria", "anna maria"),
        ("Ольга", "olga"),
        ("Ａｎｎａ", "anna"),
        ("Anna 2", "anna"),
    ],
)
def test_a_first_name_is_compared_without_case_accents_or_titles(written, folded):
    assert identity(written) == Identity(folded, "lubanska", "F", "1985-03-15")


@pytest.mark.parametrize("gender", ["K", "f", "Kobieta", " female "])
def test_k_and_f_are_both_female(gender):
    assert identity(gender=gender).gender == "F"


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"first": "brak"}, "missing first name"),
        ({"first": "Pasażer 2", "last": "-"}, "missing first name, last name"),
        ({"first": "n/a"}, "missing first name"),
        ({"first": "NA", "last": "NA"}, "missing first name, last name"),
        ({"first": "Pani"}, "missing first name"),
        ({"first": "John", "last": "Doe"}, "missing first name, last name"),
        ({"gender": "X"}, "missing gender"),
        ({"born": date(1900, 1, 1)}, "missing birth date"),
        ({"born": date(1899, 5, 5)}, "missing birth date"),
        ({"born": date(2026, 1, 2)}, "missing birth date"),
        ({"born": "1985-02-30"}, "missing birth date"),
    ],
)
def test_a_person_without_a_key_field_is_skipped_with_what_they_lack(fields, reason):
    assert identity(**fields) == reason


@pytest.mark.parametrize("surname", ["Brak", "Null", "Pan", "Ng", "Na"])
def test_odd_surnames_that_exist_are_kept(surname):
    assert identity(last=surname).last_name == surname.lower()


@pytest.mark.parametrize(
    "written",
    [
        "601240118",
        "+48 601-240-118",
        "0048601240118",
        "48601240118",
        "0 601 240 118",
        "tel. 601 240 118",
    ],
)
def test_a_phone_becomes_e164(written):
    assert contacts(phone=written) == ("p:+48601240118",)


@pytest.mark.parametrize("written", ["601240118; +49 30 901820", "601 240 118 / +49 30 901820"])
def test_a_cell_may_hold_several_phones(written):
    assert contacts(phone=written) == ("p:+48601240118", "p:+4930901820")


@settings(derandomize=True, database=None, max_examples=50)
@given(st.integers(500_000_001, 554_999_999))
def test_the_quick_reading_of_polish_phones_agrees_with_the_library(number):
    parsed = phonenumbers.parse(str(number), "PL")
    assert contacts(phone=str(number)) == ("p:" + phonenumbers.format_number(parsed, 0),)


def test_the_phone_region_is_a_setting():
    assert matcher_for(None, "DE").normaliser.contacts(person(phone="030 901820")) == (
        "p:+4930901820",
    )


def test_emails_lose_their_case_and_their_wrapping():
    assert contacts(email="Jan <Jan@Example.com>; mailto:ewa@example.org., brak@brak.pl") == (
        "e:jan@example.com",
        "e:ewa@example.org",
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"email": "brak"},
        {"email": "noreply@example.com"},
        {"phone": "000000000"},
        {"phone": "+48 123 456 789"},
        {"phone": "-"},
        {"street": "brak", "city": "Radom"},
        {"street": "Polna", "city": "Radom"},
        {"street": "Polna 4", "postal_code": "00-000"},
    ],
)
def test_placeholders_and_half_addresses_are_no_contacts(fields):
    assert contacts(**fields) == ()


@pytest.mark.parametrize(
    "street",
    [
        "ul. Adama Mickiewicza 15/4",
        "MICKIEWICZA 15 m. 4",
        "Ulica A. Mickiewicza 15 lok.04",
        "al.Mickiewicza 15m4",
    ],
)
def test_an_address_is_the_same_however_it_is_typed(street):
    assert contacts(street=street, postal_code="00828", city="Łódź") == (
        "a:mickiewicza 15 4, 00828",
        "a:mickiewicza 15 4, lodz",
    )


def test_neighbours_have_different_addresses():
    assert contacts(street="Polna 1/54", city="Radom") != contacts(
        street="Polna 15/4", city="Radom"
    )


@pytest.mark.parametrize(
    ("written", "kept"),
    [("0", None), ("brak", None), ("nie", None), ("FALSE", None), (" l-7 ", "L-7")],
)
def test_an_lde_id_is_read_without_case_or_placeholders(written, kept):
    assert matcher_for().normaliser.account(written) == kept


def test_a_company_extends_the_lists_and_that_changes_the_rules():
    own = matcher_for(ExtraWords(placeholder_email_domains=("biuro.example.com",)))
    assert own.normaliser.contacts(person(email="ola@biuro.example.com")) == ()
    assert contacts(email="ola@biuro.example.com") == ("e:ola@biuro.example.com",)
    extended = {"words.placeholder_email_domains": ["biuro.example.com"]}
    assert Rules({}, None, Matcher).fingerprint != Rules(extended, None, Matcher).fingerprint
