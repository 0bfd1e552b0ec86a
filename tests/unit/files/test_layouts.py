"""However a file is laid out or saved, it gives the orders of the clean file."""

import csv
import gzip
import re
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pytest

from dedup.adapters.files.options import FileOptions
from dedup.adapters.files.orders.reader import read_orders
from dedup.domain.model.orders import Order, Person
from tests.unit.files.samples import HEADER, JAN, JAN_LINE, csv_file, raw_file, xlsx_file

TOP = f"{HEADER},role,phone,postal_code,status,ordered_at,total_amount\n"
A = "1001,2,Jan,Wójcik,M,1985-03-15,orderer,+48500100200,00-950,sold,2024-05-21T14:30Z,1234.50\n"
B = "1001,10,Żaneta,Adamska,K,1987-04-03,,600100200,00-100,sold,2024-05-21T14:30Z,1234.50\n"
C = "1002,,,,,,,,,cancelled,,\n"
CLEAN = TOP + A + B + C
PEOPLE = [
    Person(
        "2",
        "Jan",
        "Wójcik",
        "M",
        date(1985, 3, 15),
        "orderer",
        None,
        "+48500100200",
        postal_code="00-950",
    ),
    Person(
        "10", "Żaneta", "Adamska", "K", date(1987, 4, 3), phone="600100200", postal_code="00-100"
    ),
]
ORDERS = [
    Order(
        "1001",
        PEOPLE,
        ordered_at=datetime(2024, 5, 21, 14, 30, tzinfo=UTC),
        total_amount=Decimal("1234.50"),
    ),
    Order("1002", status="cancelled"),
]
POLISH = """Raport sprzedaży, maj 2024

Lp.;Nr zamówienia;ID osoby;IMIĘ;Nazwisko;Płeć (K/M);Data urodzenia;Rola;Telefon;Kod pocztowy;\
Status;Data zamówienia;Kwota
1;1001;2;Jan;Wójcik;M;15.03.1985;Zamawiający;48500100200;950;Sprzedane;21.05.2024 14:30;1 234,50
2;1001;10;Żaneta;Adamska;K;03.04.1987;pasażer;600100200;100;sprzedane;21.05.2024 14:30;1234,5
3;1002;;;;;;;;;ANULOWANE;;
;Razem;;;;;;;;;;;2 469,00
"""
JSON_LINES = """\
{"order_id": 1001, "order_person_id": 2, "first_name": "Jan", "last_name": "Wójcik", \
"gender": "M", "birth_date": "1985-03-15", "role": "orderer", "phone": ["+48500100200"], \
"postal_code": "00-950", "total_amount": 1234.5}

{"order_id": "1001", "order_person_id": "10", "first_name": "Żaneta", "last_name": "Adamska", \
"gender": "K", "birth_date": "1987-04-03", "role": null, "phone": 600100200, \
"postal_code": "00-100", "ordered_at": "2024-05-21T16:30:00+02:00"}
{"order_id": 1002, "status": "cancelled"}
"""
SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "empty rows": TOP + "\n" + A + "  \n,,,,,,,,,,,\n" + B + C + "\n\n",
    "spaces round values": CLEAN.replace(",", " ,\xa0"),
    "spaces round quotes": CLEAN.replace("Jan", ' "Jan" '),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "separator after each row": TOP + (A + B + C).replace("\n", ",\n"),
    "row of units": TOP + "-,-,,,,RRRR-MM-DD,,,,,,PLN\n" + A + B + C,
    "note below": CLEAN + "Wygenerowano 2024-06-01,,,,,,,,,,,\n",
    "two files joined": TOP + A + "\ufeff" + TOP + B + C,
    "sorted by surname": TOP + B + C + A,
    "a row twice": CLEAN + A,
    "order cells on the first row only": TOP + A + B.partition("sold")[0] + ",,\n" + C,
    "accents apart": CLEAN.replace("ó", "o\u0301"),
    "ids as decimals": CLEAN.replace("1001", "1001.0"),
    "ids in groups": CLEAN.replace("1001", "1\xa0001"),
    "ids in wide digits": CLEAN.replace("1001", "１００１"),
    "NULL for empty": TOP + A + B + "1002,NULL,,,NULL,NULL,NULL,NULL,NULL,cancelled,NULL,NULL\n",
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "Polish Excel": POLISH,
    "JSON Lines": JSON_LINES,
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_gives_the_same_orders_however_it_was_saved(tmp_path, content):
    assert repr(read_orders([raw_file(tmp_path, content)])) == repr(ORDERS)


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
def test_another_encoding_is_read_once_it_is_named(tmp_path, encoding):
    path = raw_file(tmp_path, POLISH.encode(encoding))
    assert read_orders([path], FileOptions(encoding=encoding)) == ORDERS


def test_a_workbook_with_date_and_number_cells_gives_the_same_orders(tmp_path):
    order = ["sold", datetime(2024, 5, 21, 14, 30), 1234.5]
    rows = [
        ["Sprzedaż"],
        [],
        TOP.split(","),
        [1001, 2, "Jan", "Wójcik", "M", date(1985, 3, 15), "orderer", 48500100200, 950, *order],
        [1001, 10, "Żaneta", "Adamska", "K", 31870, None, 600100200, 100, *order, "a note"],
        [1002, *[None] * 8, "cancelled"],
    ]
    path = xlsx_file(tmp_path, Cover=[["Read me"]], Orders=rows)
    assert repr(read_orders([path])) == repr(ORDERS)


def test_a_workbook_keeps_the_zeros_that_it_shows_before_an_id(tmp_path):
    path = xlsx_file(tmp_path, Orders=[list(JAN), [42, *list(JAN.values())[1:]]])
    book = openpyxl.load_workbook(path)
    book["Orders"]["A2"].number_format = "000000"
    book.save(path)
    assert read_orders([path])[0].id == "000042"


def test_a_workbook_that_understates_its_range_loses_no_rows(tmp_path):
    path = xlsx_file(tmp_path, Orders=[list(JAN), list(JAN.values())])
    openpyxl.load_workbook(path).save(path)
    wrong = tmp_path / "wrong.xlsx"
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(wrong, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"A1:F2", b"A1:A1"))
    assert [order.id for order in read_orders([wrong])] == ["1001"]


def test_the_named_sheet_is_read(tmp_path):
    june = [list(JAN), ["2002", *list(JAN.values())[1:]]]
    path = xlsx_file(tmp_path, May=[list(JAN), list(JAN.values())], June=june)
    assert [order.id for order in read_orders([path], FileOptions(sheet="june"))] == ["2002"]


def test_a_later_file_follows_an_earlier_one_even_for_the_same_order(tmp_path):
    later = tmp_path / "later.csv"
    later.write_text(f"{HEADER},status\n{JAN_LINE},cancelled\n")
    orders = read_orders([csv_file(tmp_path, {}), later])
    assert [(order.id, order.status) for order in orders] == [
        ("1001", "sold"),
        ("1001", "cancelled"),
    ]


def test_a_header_alone_holds_no_orders(tmp_path):
    assert read_orders([raw_file(tmp_path, HEADER)]) == []


def test_a_long_file_is_read_whole_while_progress_rises_to_one(tmp_path):
    rows = (f"{n // 3},P{n % 3},Jan,Kowalski,M,1985-03-15" for n in range(30_000))
    seen = []
    orders = read_orders([raw_file(tmp_path, "\n".join([HEADER, *rows]))], advance=seen.append)
    assert [len(order.people) for order in orders] == [3] * 10_000
    assert seen == sorted(seen)
    assert 0 < seen[0] < seen[-1] == 1


@pytest.mark.parametrize(
    "name",
    ["Jan\0", "x" * 10_000_000, "x," * 5_000_000, 'Jan\n"Janek"', "NULL"],
    ids=["NUL", "10 MB", "10 MB quoted", "two lines", "NULL"],
)
def test_a_strange_name_is_passed_on_and_blocks_no_row(tmp_path, name):
    limit = csv.field_size_limit()
    first, second = read_orders([csv_file(tmp_path, {"last_name": name}, {"order_id": "1002"})])
    assert (first.people[0].last_name, second.id) == (name, "1002")
    assert csv.field_size_limit() == limit
