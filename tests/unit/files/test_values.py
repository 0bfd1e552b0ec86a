"""Dates, amounts and words as people type them."""

from datetime import UTC, date, datetime

import pytest

from dedup.adapters.files.options import FileOptions
from dedup.adapters.files.orders.reader import read_orders
from dedup.domain.errors import BadInput
from dedup.domain.model.orders import Order, UnreadableOrder
from tests.unit.files.samples import JAN, csv_file, one_per_order, xlsx_file


@pytest.fixture
def read(tmp_path):
    """Read a file with an order for each value of one column."""

    def read(column, *values, **options):
        path = csv_file(tmp_path, *one_per_order(column, *values))
        return read_orders([path], FileOptions(**options))

    return read


@pytest.mark.parametrize(
    "typed",
    [
        *("03.04.1985", "3.4.1985 r.", "03-04-1985", "1985/04/03", "19850403", "31140"),
        *("3 kwietnia 1985", "3 IV 1985", "03-Apr-1985", "April 3, 1985", "1985-04-03 00:00:00"),
        *("03APR1985", '="03.04.1985"', "1985-04-03T00:00+02:00", "1985-04-03T12:00Z"),
    ],
)
def test_a_birth_date_is_read_in_any_usual_spelling(read, typed):
    assert read("birth_date", typed)[0].people[0].birth_date == date(1985, 4, 3)


@pytest.mark.parametrize(
    "typed", ["31.02.1985", "1985-13-40", "brak", "1985", "00/00/0000", "15.03.85"]
)
def test_what_is_no_birth_date_is_passed_on_as_typed(read, typed):
    orders = read("birth_date", typed, "1990-01-02", "1990-01-02")
    assert orders[0].people[0].birth_date == typed


@pytest.mark.parametrize(("other", "month"), [("15/03/1990", 4), ("3/15/1990", 3)])
def test_another_date_in_the_file_settles_day_and_month(read, other, month):
    assert read("birth_date", "03/04/1985", other)[0].people[0].birth_date.month == month


@pytest.mark.parametrize(
    "typed",
    [
        ["03/04/1985"],
        ["03/04/1985", "15.03.1990"],
        ["03/04/1985", "15/03/1990", "03/15/1990"],
        ["03-04-1985", "03-15-1990"],
        ["15.03.85", "16.03.85"],
    ],
)
def test_a_date_that_nothing_settles_is_refused_without_quoting_it(read, typed):
    with pytest.raises(BadInput, match=r"orders\.csv: row 2, birth_date: .*--date-format") as error:
        read("birth_date", *typed)
    assert typed[0] not in str(error.value)


@pytest.mark.parametrize(
    ("typed", "given", "born"),
    [
        ("03/04/1985", "DD/MM/YYYY", date(1985, 4, 3)),
        ("03/04/1985", "%m/%d/%Y", date(1985, 3, 4)),
        ("03.04.1985", "MM/DD/YYYY", date(1985, 4, 3)),
        ("1985-04-03", "MM/DD/YYYY", date(1985, 4, 3)),
        ("19JUL56", "DDMMMYY", date(1956, 7, 19)),
        ("19PAŹ08", "DDMMMYY", date(2008, 10, 19)),
        ("03.04.65", "dd.mm.rr", date(1965, 4, 3)),
    ],
)
def test_a_date_format_settles_it(read, typed, given, born):
    assert read("birth_date", typed, date_format=given)[0].people[0].birth_date == born


@pytest.mark.parametrize(
    "typed",
    [
        "2024-05-21 14:30",
        "21.05.2024 14:30:00",
        "5/21/2024 2:30 PM",
        "2024-05-21T12:30Z",
        "2024-05-21 12:30:00 UTC",
        "45433,6041666667",
    ],
)
def test_a_time_that_names_no_zone_is_in_the_given_one(read, typed):
    (order,) = read("modified_at", typed, time_zone="Europe/Warsaw")
    assert order.modified_at == datetime(2024, 5, 21, 12, 30, tzinfo=UTC)


def test_a_birth_date_written_in_utc_needs_its_zone(read):
    typed = "1986-06-30T22:00:00Z", "1986-12-31T23:00:00.000Z"
    orders = read("birth_date", *typed, time_zone="Europe/Warsaw")
    assert [order.people[0].birth_date for order in orders] == [date(1986, 7, 1), date(1987, 1, 1)]
    with pytest.raises(BadInput, match=r"row 2, birth_date: .*--time-zone"):
        read("birth_date", *typed)


def test_an_order_time_that_nothing_settles_is_refused(read):
    with pytest.raises(BadInput, match=r"row 2, ordered_at: .*--date-format"):
        read("ordered_at", "03/04/2024 10:00")


@pytest.mark.parametrize(
    "typed",
    ["1234.5", "1 234,50", "1\xa0234,5", "1.234,50", "1,234.50", "1.2345E+03", "１２３４.５"],
)
def test_an_amount_is_read_to_the_grosz(read, typed):
    assert str(read("total_amount", typed)[0].total_amount) == "1234.50"


def test_a_currency_typed_beside_the_amount_is_kept(read):
    orders = read("total_amount", "1 234,50 zł", "€12", "5 CHF")
    assert [order.currency for order in orders] == ["PLN", "EUR", "CHF"]


def test_only_the_file_or_a_flag_tells_thousands_from_decimals(read):
    assert read("total_amount", "1.234", "12,50")[0].total_amount == 1234
    assert read("total_amount", "1.234", decimal_mark=",")[0].total_amount == 1234
    with pytest.raises(BadInput, match=r"row 2, total_amount: .*--decimal-mark"):
        read("total_amount", "1.234", "12")


def test_a_number_cell_needs_no_decimal_mark(tmp_path):
    path = xlsx_file(tmp_path, Orders=[[*JAN, "total_amount"], [*JAN.values(), 1.234]])
    assert str(read_orders([path], FileOptions(decimal_mark=","))[0].total_amount) == "1.234"


@pytest.mark.parametrize(
    ("column", "typed"),
    [
        *(("total_amount", typed) for typed in ("Nowak", "NaN", "#REF!", "1e99", "12,34,56")),
        ("modified_at", "Nowak"),
        ("ordered_at", "0001-01-01T00:00+05:00"),
        ("status", "Nowak"),
        ("role", "Nowak"),
    ],
)
def test_a_bad_cell_makes_only_its_own_order_unreadable(read, column, typed):
    bad, good = read(column, typed, "")
    assert isinstance(bad, UnreadableOrder)
    assert bad.cause.startswith(f"orders.csv: row 2, {column}: ")
    assert typed not in bad.cause
    assert isinstance(good, Order)


def test_an_unreadable_order_keeps_its_time(tmp_path):
    (order,) = read_orders([csv_file(tmp_path, {"status": "?", "modified_at": "2024-05-21"})])
    assert order.modified_at == datetime(2024, 5, 21, tzinfo=UTC)


@pytest.mark.parametrize(
    ("column", "typed", "value"),
    [
        ("phone", "500100200.0", "500100200"),
        ("phone", "4.85001002E+10", None),
        ("phone", "4,8500100200E+10", "+48500100200"),
        ("phone", "500 100 200; 600 100 200", "500 100 200; 600 100 200"),
        ("postal_code", '="00950"', "00950"),
        ("postal_code", "10115", "10115"),
        ("postal_code", "SW1A 1AA", "SW1A 1AA"),
        ("first_name", '="Ewa"', "Ewa"),
        ("last_name", "#REF!", None),
        ("last_name", "NULL", "NULL"),
        ("lde_id", "#N/A", None),
        ("lde_id", "#DIV/0!", None),
        ("lde_id", "0012E5", "0012E5"),
    ],
)
def test_a_spreadsheets_damage_is_repaired_or_left_out(read, column, typed, value):
    assert getattr(read(column, typed)[0].people[0], column) == value


def test_order_data_is_what_is_neither_personal_nor_varies_within_most_orders(tmp_path):
    trip = {"destination": "Kreta", "PESEL": "85031512345", "seat": "1A"}
    other = {**trip, "order_person_id": "P2", "seat": "1B"}
    rows = [{**row, "order_id": number} for number in "123" for row in (trip, other)]
    rows.append({**trip, "order_id": "4"})
    orders = read_orders([csv_file(tmp_path, *rows)])
    assert [order.details for order in orders] == [{"destination": "Kreta"}] * 4


def test_chosen_order_columns_are_the_only_ones_kept(tmp_path):
    path = csv_file(tmp_path, {"destination": "Kreta", "Notes": "VIP"})
    (order,) = read_orders([path], FileOptions(order_columns=("notes", "absent")))
    assert order.details == {"notes": "VIP"}
