"""Exports as other systems write them. The people are invented."""

import json
from pathlib import Path

import openpyxl
import pytest

from dedup import Deduplicator, FileOptions, Settings
from dedup.adapters.files.orders.reader import read_orders

HEAD = "order_id,order_person_id,first_name,last_name,gender,birth_date"
HALINA, OLAF = "Halina,Drozdek,K,1971-03-18", "Olaf,Drozdek,M,2012-07-22"


def write(further, *rows):
    Path("f.csv").write_text("\n".join([f"{HEAD},{further}", *rows]), "utf-8")
    return Path("f.csv")


def orders(further, *rows, **options):
    return read_orders([write(further, *rows)], FileOptions(**options))


def uses(shell, *flags):
    columns = json.loads(shell("import f.csv --json", *flags).stdout)["columns"]
    return {column["header"]: column["use"] for column in columns[6:]}


@pytest.fixture(autouse=True)
def in_a_folder(shell):
    return shell


def test_every_column_is_accounted_for(shell):
    write("Phone,Telefon kontaktowy,kierunek,Uwagi,Hotel phone,Lp.", f"1,1,{HALINA},,,Kreta,a,1,1")
    assert uses(shell) == {
        "Phone": "phone",
        "Telefon kontaktowy": "phone",
        "kierunek": "order_data",
        **dict.fromkeys(("Uwagi", "Hotel phone", "Lp."), "left_out"),
    }
    assert '--column "phone=Hotel phone"' in shell("import f.csv --dry-run").stdout


def test_a_shops_cancellation_outweighs_its_payment():
    kept, cancelled = orders(
        "Financial Status,Created at,Paid at,Cancelled at,Total (EUR),Billing Zip",
        f"1,1,{HALINA},paid,2024-01-05,2024-01-06,,10.00,'87-100",
        f"2,1,{HALINA},paid,2024-02-05,2024-02-06,2024-02-07 08:00:00 +0100,10.00,",
    )
    assert (kept.status, kept.ordered_at.day, kept.currency) == ("sold", 5, "EUR")
    assert (kept.people[0].postal_code, cancelled.status) == ("87-100", "cancelled")


def test_an_attendee_who_stays_home_is_not_on_the_order():
    one, none = orders(
        "Attendee Status,Paid",
        *(f"1,1,{HALINA},Attending,450", f"1,1,{HALINA},Attending,450"),
        *(f"1,2,{OLAF},Not Attending,300", f"1,3,{OLAF},Checked In,100"),
        f"2,1,{HALINA},Not Attending,450",
        columns={"person_amount": "Paid"},
    )
    assert ([who.id for who in one.people], one.total_amount) == (["1", "3"], 550)
    assert none.status == "cancelled"


def test_every_phone_is_read():
    (order,) = orders("Phone,Mobile,Tel. 2", f"1,1,{HALINA},566221840,601482913,566221840")
    assert order.people[0].phone == "566221840; 601482913"


@pytest.mark.parametrize(
    ("header", "cell", "field"),
    [
        ("Etap sprawy", "A", "status"),
        ("Wynik", "anulowana", "status"),
        ("Storno?", "tak", "cancelled"),
        ("Cancelled by customer", "yes", "cancelled"),
        ("Data zwrotu", "2024-02-03", "cancelled"),
        ("Pieniądz", "EUR", "currency"),
        ("Waluta wpłaty", "MAD", "currency"),
        ("Dzień zakupu", "2024-01-05", "ordered_at"),
    ],
)
def test_a_column_that_would_change_the_figures_is_asked_about(shell, header, cell, field):
    write(header, f"1,1,{HALINA},{cell}")
    assert f'--column "{field}={header}"' in shell.error("import f.csv", status=2)
    assert uses(shell, "--leave-out", header) == {header: "left_out"}
    assert uses(shell, f"--column={field}={header}", "--status=sold=A") == {header: field}


def test_columns_that_only_sound_so_are_not():
    further = (
        "Home State,Stan cywilny,Cancellation policy,Data wylotu,Wyżywienie,Storno,Kurs waluty"
    )
    assert orders(further, f"1,1,{HALINA},TX,wolny,flexible,2024-07-01,ALL,nie,4.31")


def test_own_codes_are_named_and_can_be_mapped(shell):
    Path("f.csv").write_text("Z,O,Kto,Ród,P,Ur,Status,Rola\n1,1,Halina,Drozdek,2,1971-03-18,Q,G")
    Path("dedup.toml").write_text(
        '[files.columns]\norder_id = "Z"\norder_person_id = "O"\nfirst_name = "Kto"\n'
        'last_name = "rod"\ngender = "P"\nbirth_date = "Ur"\n[files.genders]\nfemale = [2]',
        "utf-8",
    )
    failed = shell("import f.csv", status=1)
    assert 'unknown words: "Q"' in failed.stdout
    assert "No order could be read" in failed.stderr
    assert "are stored" not in failed.stderr
    assert shell.json("import f.csv --status sold=q --role orderer=G")["new"] == 1
    assert shell.json("status")["dead_letters"] == 0
    assert "no column" in shell.error("import f.csv --column phone=Typo", status=2)
    assert "no field is called" in shell.error("import f.csv --column fone=Rola", status=2)


def test_an_order_whose_rows_differ_alone_loses_the_column():
    rows = [f"A,1,{HALINA},Kreta", f"B,1,{HALINA},egipt", f"B,2,{OLAF},Egipt"]
    found = orders("kierunek", *rows, f"C,1,{HALINA},Kos", f"C,2,{OLAF},Rodos")
    assert [order.details.get("kierunek") for order in found] == ["Kreta", "Egipt", None]


@pytest.mark.parametrize(
    ("written", "phones"),
    [
        ("+49 30 1234567 dom", ("+49301234567",)),
        ("tel. 22 123 45 67 wew. 12", ("+48221234567",)),
        ("601 482 913 od 01.05.2024", ("+48601482913",)),
        ("+49 30 1234567 8-16", ("+49301234567",)),
        ("nie podano 2024-05-01", ()),
        ("2024-05-01 10:15", ()),
    ],
)
def test_words_and_dates_are_no_digits_of_a_phone(written, phones):
    dedup = Deduplicator.in_memory(settings=Settings())
    dedup.import_files([write("phone,postal_code", f"1,1,{HALINA},{written},10115")])
    assert tuple(dedup.customer_for("1", "1").phones) == phones


def test_a_second_status_that_cancels_more_is_asked_about(shell):
    write(
        "Status,Payment status", f"1,1,{HALINA},confirmed,paid", f"2,1,{HALINA},confirmed,refunded"
    )
    assert '"cancelled=Payment status"' in shell.error("import f.csv", status=2)
    found = read_orders([Path("f.csv")], FileOptions(columns={"cancelled": "Payment status"}))
    assert [order.status for order in found] == ["sold", "cancelled"]


def test_a_dialling_code_may_have_its_own_column():
    (order,) = orders("Kierunkowy,Telefon", f"1,1,{HALINA},+420,601123456")
    assert order.people[0].phone == "+420 601123456"


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ('"ZAM-"0000', "ZAM-0041"),
        ("[$-415]000000;@", "000041"),
        ("00\\-000", "00-041"),
        ("0", "41"),
    ],
)
def test_a_number_is_the_id_that_its_cell_shows(code, shown):
    book = openpyxl.Workbook()
    book.active.append(HEAD.split(","))
    book.active.append([41, 1, *HALINA.split(",")])
    book.active["A2"].number_format = code
    book.save("f.xlsx")
    assert read_orders([Path("f.xlsx")])[0].id == shown
