"""A file that cannot be trusted is refused whole, in one line that says where and why."""

import gzip
import zipfile

import pytest

from dedup.adapters.files import limits
from dedup.adapters.files.options import FileOptions
from dedup.adapters.files.orders.reader import read_orders
from dedup.domain.errors import BadInput
from tests.unit.files.samples import HEADER, JAN, JAN_LINE, csv_file, raw_file, xlsx_file

GOOD = f"{HEADER}\n{JAN_LINE}\n"
BROKEN = {
    "it is empty": "",
    "none of its first 50 rows is a header": JAN_LINE,
    "header in row 1 has no column gender": GOOD.replace("gender", "g"),
    "columns 7 and 8 both mean city": f"{HEADER},Miasto,Miejscowość",
    "rows 2 and 3 have the same order_id and order_person_id": GOOD + JAN_LINE.replace("Jan", "Jo"),
    "row 3 has no order_id": GOOD + JAN_LINE.removeprefix("1001"),
    "row 3 has a person but no order_person_id": GOOD + JAN_LINE.replace("P1", ""),
    "row 3 has only 4 of the header's 6 cells": GOOD + "1001,P2,Anna,Kowal",
    "row 3 has 7 cells": GOOD + "1002,P1,Anna,Kowalska, Nowak,K,",
    "row 2 opens a quote": GOOD.replace("Jan", '"Jan') + JAN_LINE.replace("Jan", '"Jo'),
    "row 3 opens a quote": GOOD + JAN_LINE.replace("1985", '"1985'),
    "row 3, order_id: a spreadsheet has rounded it": GOOD + JAN_LINE.replace("1001", "1.23E+11"),
    "row 2, lde_id: a spreadsheet has rounded it": f"{HEADER},lde_id\n{JAN_LINE},1.23E+11",
    "row 1003 is not UTF-8 .* --encoding cp1250": (GOOD + f"{JAN_LINE}\n" * 1000 + "Łoś").encode(
        "cp1250"
    ),
    "row 1 is not UTF-8 .* --encoding utf-16": GOOD.encode("utf-16"),
    "row 2 is not a JSON object": '{"order_id": 1}\n{"order_id": 2',
    "row 1 is not a JSON object": '// orders\n{"order_id": 1}',
    "gzip file is damaged": gzip.compress(GOOD.encode())[:-9],
    "not an XLSX workbook": b"PK\x03\x04 and no more",
    "old XLS workbook": b"\xd0\xcf\x11\xe0",
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_refused_with_its_cause_and_no_personal_data(tmp_path, cause):
    with pytest.raises(BadInput, match=rf"orders\.csv: .*{cause}") as error:
        read_orders([raw_file(tmp_path, BROKEN[cause])])
    assert "\n" not in str(error.value)
    assert "Kowal" not in str(error.value)


@pytest.mark.parametrize(
    ("column", "one", "other"),
    [("status", "sold", "cancelled"), ("total_amount", "10", "20"), ("hotel", "Rex", "Lux")],
)
def test_rows_of_one_order_may_not_contradict_each_other(tmp_path, column, one, other):
    path = csv_file(tmp_path, {column: one}, {"order_person_id": "P2", column: other})
    with pytest.raises(BadInput, match=f"rows 2 and 3 .* different {column}"):
        read_orders([path], FileOptions(order_columns=("hotel",)))


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(BadInput, match=r"absent\.csv: .*Check the path"):
        read_orders([tmp_path / "absent.csv"])
    with pytest.raises(BadInput, match="folder"):
        read_orders([tmp_path])


@pytest.mark.parametrize("sheet", [None, "July"])
def test_no_sheet_is_picked_by_chance(tmp_path, sheet):
    path = xlsx_file(tmp_path, May=[list(JAN)], June=[list(JAN)])
    with pytest.raises(BadInput, match="May, June") as error:
        read_orders([path], FileOptions(sheet=sheet))
    assert "--sheet" in str(error.value)


@pytest.mark.parametrize("option", ["encoding", "date_format", "decimal_mark", "time_zone"])
def test_a_wrong_option_is_named_by_its_flag(tmp_path, option):
    with pytest.raises(BadInput, match=f"--{option.replace('_', '-')} nonsense"):
        read_orders([csv_file(tmp_path, {})], FileOptions(**{option: "nonsense"}))


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_BYTES", "GB"),
        ("MAX_ROWS", "rows"),
        ("MAX_LINE", "characters"),
        ("MAX_COLUMNS", "columns"),
    ],
)
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 100)
    extra = "," * 100 if limit in ("MAX_LINE", "MAX_COLUMNS") else ""
    with pytest.raises(BadInput, match=cause):
        read_orders([raw_file(tmp_path, HEADER + extra + "\n" * 200)])


def test_an_archive_that_expands_hugely_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 1_000_000)
    blank = b" " * 5_000_000
    workbook = tmp_path / "orders.xlsx"
    with zipfile.ZipFile(workbook, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", blank)
    for path in (workbook, raw_file(tmp_path, gzip.compress(blank))):
        with pytest.raises(BadInput, match="unpacks to over 200 times"):
            read_orders([path])
