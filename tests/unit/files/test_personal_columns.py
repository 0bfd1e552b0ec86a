import pytest

from dedup.domain.privacy.columns import Subject, subject_of
from dedup.domain.privacy.order_data import ColumnFilter

PERSONAL = (
    "PESEL, nr_paszportu, NRPASZPORTU, passportNo, notes, Uwagi, Tel. kom., contact_phone, E-mail, "
    "billing_address, Adres, Imię, nazwisko_platnika, first_name, name, payerName, Klient, "
    "nazwa_klienta, city, customer_city, Kod pocztowy, Data urodzenia, IBAN, nr_dowodu, client_ip, "
    "Karta lojalnościowa, Nr karty stałego klienta, loyaltyCardNo"
)
HARMLESS = (
    "hotel_name, destination, product, product_name, nazwa_hotelu, departure_city, trip_type, "
    "Kierunek, miasto_wylotu, data_wyjazdu, passenger_count, liczba_osob, channel, package, nights"
)


@pytest.mark.parametrize("name", PERSONAL.split(", "))
def test_a_column_about_a_person_looks_personal(name: str) -> None:
    assert subject_of(name) in (Subject.PERSONAL, Subject.PEOPLE)


@pytest.mark.parametrize("name", HARMLESS.split(", "))
def test_a_column_about_the_trip_does_not(name: str) -> None:
    assert subject_of(name) in (Subject.CATALOGUE, Subject.UNKNOWN)


@pytest.mark.parametrize(
    ("column", "value", "kept"),
    [
        ("dostawa", "ul. Polna 8, 00-950 Warszawa", False),
        ("transfer", "ul. Polna 8", False),
        ("shipping_name", "Bogdan Obcy", False),
        ("pokoj", "parter, bo po udarze", False),
        ("wyzywienie", "Syn celiakia", False),
        ("info", "HIV+", False),
        ("hotel", "605 318 442", False),
        ("pokoj", "pokój dwuosobowy z balkonem", True),
        ("hotel", "Hotel Son Caliu", True),
        ("Nazwa hotelu (EN)", "Aegean Blue", True),
        ("miejscowosc_docelowa", "Chania", True),
        ("sku", "GRE-20260014", True),
        ("ean", 5901234123457, True),
        ("nr_lotu", "LO 614", True),
        ("kwota_karta", "3150.50 pln", True),
        ("data_dokumentu", "1 lipca 2026", True),
    ],
)
def test_a_single_value_is_let_in_only_if_it_is_recognised(column, value, kept):
    assert ColumnFilter(subject_of(column))(value) == (value if kept else None)
