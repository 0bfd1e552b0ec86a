"""What only a workbook can get wrong."""

import tracemalloc
import zipfile
from datetime import date

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from dedup.adapters.files import limits
from dedup.adapters.files.orders.reader import read_orders
from dedup.adapters.files.tables.header import Naming
from dedup.adapters.files.tables.xlsx_rows import Workbook
from dedup.domain.errors import BadInput
from tests.unit.files.samples import JAN, xlsx_file

SHEET = "xl/worksheets/sheet1.xml"
ROW = list(JAN.values())


def edited(path, old, new, member=SHEET):
    """Copy a workbook with a change to its XML."""
    copy = path.with_stem(path.stem + "-edited")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as to:
        assert old in source.read(member).decode()
        for name in source.namelist():
            text = source.read(name).decode()
            to.writestr(name, text.replace(old, new) if name == member else text)
    return copy


def with_cell(folder, column, xml):
    """Jan's order, with one further cell written as XML."""
    path = xlsx_file(folder, Orders=[[*JAN, column], ROW])
    return edited(path, "</row></sheetData>", f"{xml}</row></sheetData>")


def birth_dates(folder, *cells, epoch=None):
    book = openpyxl.Workbook()
    book.epoch = epoch or book.epoch
    book.active.append(list(JAN))
    for row, (value, shown_as) in enumerate(cells, 2):
        book.active.append([row, *ROW[1:5], value])
        book.active.cell(row, 6).number_format = shown_as
    book.save(folder / "orders.xlsx")
    return [order.people[0].birth_date for order in read_orders([folder / "orders.xlsx"])]


def test_a_year_typed_into_a_date_cell_is_not_a_day_in_1905(tmp_path):
    found = birth_dates(tmp_path, (1986, "yyyy-mm-dd"), (9000, "dd.mm.yyyy"))
    assert found == ["1986", date(1924, 8, 21)]


def test_day_numbers_count_from_the_workbooks_own_first_day(tmp_path):
    cells = (30150, "yyyy-mm-dd"), (30150, "General"), ("30150", "@")
    assert birth_dates(tmp_path, *cells, epoch=CALENDAR_MAC_1904) == [date(1986, 7, 19)] * 3


@pytest.mark.parametrize(
    "cell",
    ["<c><f>Z1</f></c>", "<c><f>Z1</f><v/></c>", '<c t="str"><f>Z1</f></c>', "<c><f/><v>0</v></c>"],
)
@pytest.mark.parametrize("column", ["status", "total_amount"])
def test_a_formula_with_no_saved_value_refuses_the_file(tmp_path, column, cell):
    with pytest.raises(BadInput, match=f"row 2, {column}: cell G2 is a formula with no saved"):
        read_orders([with_cell(tmp_path, column, cell)])


@pytest.mark.parametrize(("saved", "status"), [("cancelled", "cancelled"), ("", "sold")])
def test_a_formulas_saved_value_is_read(tmp_path, saved, status):
    path = with_cell(tmp_path, "status", f'<c t="str"><f>Z1</f><v>{saved}</v></c>')
    assert read_orders([path])[0].status == status


def test_a_calculated_zero_is_an_amount(tmp_path):
    path = with_cell(tmp_path, "total_amount", "<c><f>1-1</f><v>0</v></c>")
    calculated = edited(path, 'fullCalcOnLoad="1"', "", "xl/workbook.xml")
    assert read_orders([calculated])[0].total_amount == 0


def test_formulas_round_the_table_need_no_value(tmp_path):
    rows = [
        ["=TODAY()"],
        [*JAN, "total_amount", "age"],
        [*ROW, 10, "=1+1", "=A1"],
        ["Razem", *[None] * 5, "=SUM(G3:G3)"],
    ]
    (order,) = read_orders([xlsx_file(tmp_path, Orders=rows)])
    assert (order.total_amount, order.details) == (10, {})


def test_styled_runs_are_joined_and_pronunciation_is_left_out(tmp_path):
    runs = "<r><t>Zielona </t></r> <r><rPr><b/></rPr><t>Góra</t></r><rPh><t>ゴ</t></rPh>"
    path = with_cell(tmp_path, "city", f'<c t="inlineStr"><is>{runs}</is></c>')
    assert read_orders([path])[0].people[0].city == "Zielona Góra"


def test_shared_texts_are_looked_up(tmp_path):
    path = with_cell(tmp_path, "city", '<c t="s"><v>2</v></c>')
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/texts.xml" ContentType="{kind}"/><Default '
    path = edited(path, "<Default ", listed, "[Content_Types].xml")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(
            "xl/texts.xml",
            '<x:sst xmlns:x="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
            "<x:si><x:t>Ełk</x:t></x:si><x:si/><x:si><x:t>Łódź</x:t></x:si></x:sst>",
        )
    assert read_orders([path])[0].people[0].city == "Łódź"


def test_a_message_counts_the_rows_that_the_file_leaves_out(tmp_path):
    path = xlsx_file(tmp_path, Orders=[list(JAN), [None, *ROW[1:]]])
    with pytest.raises(BadInput, match="row 700 has no order_id"):
        read_orders([edited(path, '<row r="2"', '<row r="700"')])


@pytest.mark.parametrize(
    ("cell", "width"), [('<c r="XFD2" s="0"/>', 6), ('<c r="XFD2"><v>1</v></c>', 1001)]
)
def test_a_cell_in_the_last_column_does_not_make_a_row_that_wide(tmp_path, cell, width):
    with with_cell(tmp_path, "city", cell).open("rb") as file:
        assert (
            len(list(Workbook(file, 1).rows(None, Naming(JAN, {}, (), lambda _: ())))[1]) == width
        )


def test_empty_rows_take_no_memory_and_too_many_are_refused(tmp_path, monkeypatch):
    path = xlsx_file(tmp_path, Orders=[list(JAN), ROW])
    path = edited(path, "</sheetData>", '<row ht="15"/>' * 30_000 + "</sheetData>")
    tracemalloc.start()
    try:
        assert len(read_orders([path])) == 1
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()
    monkeypatch.setattr(limits, "MAX_SHEET_ROWS", 1000)
    with pytest.raises(BadInput, match="over 1,000 rows, counting empty ones"):
        read_orders([path])


def test_a_sheet_that_is_cut_short_is_refused(tmp_path):
    path = xlsx_file(tmp_path, Orders=[list(JAN), ROW])
    with pytest.raises(BadInput, match="damaged"):
        read_orders([edited(path, "</worksheet>", "")])
