import csv
import io
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import orjson
import pytest

from dedup.adapters.files.export import xlsx as xlsx_export
from dedup.adapters.files.export.writer import write_table

COLUMNS = list("abcdefgh")
NOON = datetime(2024, 5, 21, 12, tzinfo=UTC)
ROW = [
    "Łoś",
    7,
    True,
    None,
    date(1985, 3, 15),
    NOON,
    Decimal("-12.50"),
    ["+48500100200", "+4930123"],
]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)"]


class Pipe(io.RawIOBase):
    """Like standard output, it cannot seek."""

    content = b""

    def write(self, data):
        self.content += bytes(data)
        return len(data)


def written(columns, rows, format):
    target = Pipe()
    write_table(columns, iter(rows), target, format)
    assert not target.closed
    return target.content


def workbook(columns, rows):
    return openpyxl.load_workbook(io.BytesIO(written(columns, rows, "xlsx")))


def csv_cell(value):
    text = written(["a"], [[value]], "csv").decode()
    return list(csv.reader(io.StringIO(text, newline="")))[1][0]


def test_csv_holds_values_as_scripts_expect_them():
    assert written(COLUMNS, [ROW], "csv").decode().splitlines() == [
        "a,b,c,d,e,f,g,h",
        "Łoś,7,true,,1985-03-15,2024-05-21T12:00:00+00:00,-12.50,+48500100200;+4930123",
    ]


def test_json_lines_keep_types_and_exact_amounts():
    values = list(orjson.loads(written(COLUMNS, [ROW], "jsonl")).values())
    assert values == [*ROW[:4], "1985-03-15", "2024-05-21T12:00:00+00:00", "-12.50", ROW[7]]


def test_a_workbook_holds_dates_and_numbers_as_such():
    _, row = workbook(COLUMNS, [ROW]).active.values
    assert row == (
        *ROW[:4],
        datetime(1985, 3, 15),
        datetime(2024, 5, 21, 12),
        -12.5,
        "+48500100200;+4930123",
    )


@pytest.mark.parametrize("name", [*FORMULAS, "\t=1", "\r=1", " =1"])
def test_a_name_is_never_a_formula_in_csv(name):
    assert csv_cell(name).startswith("'")


def test_nor_is_it_one_where_excel_splits_csv_at_semicolons():
    assert csv_cell("Jan;=1+1") == "Jan;'=1+1"


@pytest.mark.parametrize("name", [*FORMULAS, "#N/A"])
def test_a_name_is_never_a_formula_in_a_workbook(name):
    cell = workbook(["a"], [[name]]).active["A2"]
    assert (cell.value, cell.data_type) == (name, "s")


def test_a_control_character_does_not_spoil_a_workbook():
    assert workbook(["a"], [["Jan\0\x1b"]]).active["A2"].value == "Jan\ufffd\ufffd"


def test_a_full_sheet_continues_on_the_next(monkeypatch):
    monkeypatch.setattr(xlsx_export, "ROWS_PER_SHEET", 2)
    book = workbook(["a"], [[1], [2], [3], [4]])
    assert [list(sheet.values) for sheet in book] == [[("a",), (1,), (2,)], [("a",), (3,), (4,)]]
