-- An invented shop on PostgreSQL. docs/source-queries.md reads it with three queries.
-- Payers are kept apart from passengers, contacts have a table of their own, and a row is never
-- deleted: it gets a time in `usunieto`.
CREATE SCHEMA sklep;
SET search_path = sklep;

-- Bookings. status_id: 1 an option, 2 confirmed, 3 paid, 9 cancelled.
CREATE TABLE rezerwacje (
    id int PRIMARY KEY, status_id smallint NOT NULL,
    data_rezerwacji timestamp, data_modyfikacji timestamp NOT NULL,
    wartosc numeric(12, 2), waluta char(3), kanal text, kierunek text, sezon text,
    data_wyjazdu date, data_powrotu date, uwagi text, usunieto timestamp
);
-- Payers. plec: 1 male, 2 female.
CREATE TABLE platnicy (
    id int PRIMARY KEY, rezerwacja_id int REFERENCES rezerwacje (id),
    imie text, nazwisko text, plec smallint, data_ur date, pesel text,
    ulica text, nr_domu text, kod text, miasto text, karta_lojalnosciowa text,
    zgoda_marketing bool, zmieniono timestamp, usunieto timestamp
);
-- Passengers.
CREATE TABLE uczestnicy (
    id int PRIMARY KEY, rezerwacja_id int REFERENCES rezerwacje (id),
    imie text, nazwisko text, plec smallint, data_ur date, pesel text, nr_paszportu text,
    ulica text, kod text, miasto text, karta_lojalnosciowa text,
    zmieniono timestamp, usunieto timestamp
);
-- Contacts. osoba_typ: P a payer, U a passenger. rodzaj: 1 an e-mail, 2 a phone.
CREATE TABLE kontakty (
    id serial PRIMARY KEY, osoba_typ char(1), osoba_id int, rodzaj smallint, wartosc text,
    zmieniono timestamp, usunieto timestamp
);
-- Items.
CREATE TABLE pozycje (
    id serial PRIMARY KEY, rezerwacja_id int REFERENCES rezerwacje (id),
    rodzaj text, hotel text, cena numeric(12, 2), usunieto timestamp
);

CREATE INDEX rezerwacje_zmiany ON rezerwacje (data_modyfikacji, id);
CREATE INDEX platnicy_rezerwacji ON platnicy (rezerwacja_id);
CREATE INDEX uczestnicy_rezerwacji ON uczestnicy (rezerwacja_id);
CREATE INDEX pozycje_rezerwacji ON pozycje (rezerwacja_id);
CREATE INDEX kontakty_osoby ON kontakty (osoba_typ, osoba_id);
