from pathlib import Path

import pytest

from tests.stores import on_sql

HEADER = "order_id,order_person_id,first_name,last_name,gender,birth_date\n"


def test_the_summary_is_the_result_and_progress_is_not(shell):
    result = shell("import orders.csv")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"3 orders read", "3 people added", "1 people skipped: see `dedup export`"} <= set(lines)
    assert lines[-1] == "The store holds 3 orders and 2 customers."
    assert "Reading" in result.stderr
    assert "Reading" not in result.stdout


@on_sql
def test_importing_twice_changes_nothing(shell, new_store_location, monkeypatch):
    monkeypatch.setenv("DEDUP_DB", new_store_location())
    shell("import orders.csv --analytics analytics.db")
    before = shell.rows(), shell.rows("export --customers"), shell.json("status")
    summary = shell.json("import orders.csv --analytics analytics.db")
    assert {name for name, count in summary.items() if count} == {
        "columns",
        "orders",
        "orders_unchanged",
        "already_processed",
    }
    assert (shell.rows(), shell.rows("export --customers"), shell.json("status")) == before
    assert not Path("dedup.db").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEADER.replace(",gender", "") + "E,P1,Ewa,Lis,1970-01-09\n", "gender"),
        (HEADER + "E,P1,Ewa,Lis,K,1970-01-09\n,P1,Ewa,Lis,K,1970-01-09\n", "order_id"),
        (None, "bad.csv"),
    ],
    ids=["a missing column", "a missing id in the last row", "no such file"],
)
def test_a_refused_file_stores_nothing_not_even_the_good_one_beside_it(loaded, text, words):
    Path("good.csv").write_text(HEADER + "D,P1,Olga,Kos,K,1980-03-09\n")
    if text:
        Path("bad.csv").write_text(text)
    before = loaded.rows()
    assert words in loaded.error("import good.csv bad.csv", status=2)
    assert loaded.rows() == before
    loaded.error("import bad.csv --db new.db", status=2)
    assert not Path("new.db").exists()


def test_a_dry_run_tells_what_the_import_will_do_and_stores_nothing(loaded):
    Path("more.csv").write_text(HEADER + "D,P1,Lucja,Zak,K,1992-02-11\nB,,,,,\n")
    before = loaded.rows(), loaded.json("status")["pending"]
    planned = loaded.json("import more.csv --dry-run")
    assert (loaded.rows(), loaded.json("status")["pending"]) == before
    assert (planned["certain_merges"], planned["removed"]) == (1, 1)
    assert loaded.json("import more.csv") == planned


def test_a_dry_run_creates_no_database(shell):
    assert "nothing was stored" in shell("import orders.csv --dry-run --analytics a.db").stdout
    assert [path.name for path in Path().iterdir()] == ["orders.csv"]


def test_a_polish_spreadsheet_ends_in_a_correct_report(shell):
    Path("maj.csv").write_text(
        "Nr zamówienia;Nr osoby;Rola;Imię;Nazwisko;Płeć;Data urodzenia;Status;Data zamówienia;"
        "Kwota;Waluta\r\n"
        "1;1;zamawiający;Katarzyna;Żółć;K;15.03.1985;sprzedane;14.05.2023;1 000,10;PLN\r\n"
        "1;2;pasażer;Jakub;Żółć;M;01.02.2010;sprzedane;14.05.2023;1 000,10;PLN\r\n"
        "2;1;zamawiający;Kasia;ZOLC;K;15.03.1985;sprzedane;24.05.2024;2 000,20;PLN\r\n"
        "2;2;pasażer;Kuba;Żółć;M;01.02.2010;sprzedane;24.05.2024;2 000,20;PLN\r\n"
        "3;1;zamawiający;Adam;Wilk;M;09.09.1970;sprzedane;20.06.2024;999,70;PLN\r\n"
        "4;1;zamawiający;Adam;Wilk;M;09.09.1970;anulowane;21.06.2024;5 000,00;PLN\r\n",
        "cp1250",
    )
    assert "--encoding" in shell.error("import maj.csv", status=2)
    shell("import maj.csv --encoding cp1250 --analytics analytics.db")
    report = shell.json("report --analytics analytics.db")
    assert (report["orders"], report["customers"], report["returning_customers"]) == (3, 2, 1)
    travellers = report["travellers"]
    assert (travellers["customers"], travellers["returning_customers"]) == (3, 2)
    assert report["time_to_second_order"]["median_days"] == 376
    (revenue,) = report["revenue"]
    assert (revenue["total"], revenue["from_returning_customers"]) == ("4000.00", "3000.30")
    assert "1 of 2 customers came back (50.0%)" in shell("report --analytics analytics.db").stdout


def test_changes_wait_for_the_next_command_that_has_analytics(loaded):
    assert loaded.json("status")["pending"] == 3
    loaded("import orders.csv --analytics analytics.db")
    assert loaded.json("status")["pending"] == 0
    assert loaded.json("report --analytics analytics.db")["returning_customers"] == 1
