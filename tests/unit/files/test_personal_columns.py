import pytest

from dedup.domain.privacy.columns import Subject, subject_of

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
