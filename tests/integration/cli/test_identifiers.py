"""Identifiers in files, with the key and without it."""

import json
from pathlib import Path

import pytest

from tests.pesels import KEY

ORDERS = """\
order_id;order_person_id;Imię;Nazwisko;Płeć;Data urodzenia;Nr PESEL (11 cyfr);Nr paszportu;Karta lojalnościowa;hotel
A;P1;Oliwia;Stachura;K;2004-05-06;04250664201;EA 1029384;RC77001;Riva
B;P1;Oliwia;Kędziora;K;2004-05-06;4250664201;;;Riva
C;P1;Jan;Lis;M;1980-01-02;8,00102E+10;1,23E+11;;Riva
"""  # noqa: E501
NUMBERS = (b"4250664201", b"1029384", b"RC77001")


@pytest.fixture(autouse=True)
def _orders(shell):
    Path("orders.csv").write_text(ORDERS, "utf-8")


def customers(shell):
    return len(shell.rows("export --customers")) - 1


@pytest.mark.parametrize("key", [KEY, ""])
def test_no_number_is_stored_or_sent_even_as_an_order_column(shell, monkeypatch, key):
    monkeypatch.setenv("DEDUP_IDENTIFIER_KEY", key)
    monkeypatch.setenv("DEDUP_FILES__ORDER_COLUMNS", "hotel,Nr paszportu,Karta lojalnościowa")
    shell("import orders.csv --analytics analytics.db")
    stored = b"".join(path.read_bytes() for path in Path().glob("*.db*"))
    assert b"Riva" in stored
    assert [number for number in (*NUMBERS, KEY.encode()) if number in stored] == []


def test_without_the_key_they_go_unread_and_a_second_import_reads_them(shell, monkeypatch):
    assert "were not read: 6. Set DEDUP_IDENTIFIER_KEY" in shell("import orders.csv").stdout
    assert "DEDUP_IDENTIFIER_KEY is not set" in shell("doctor").stdout
    assert customers(shell) == 3
    monkeypatch.setenv("DEDUP_IDENTIFIER_KEY", KEY)
    assert "count for nothing: 2." in shell("import orders.csv").stdout
    assert "stored only as keyed hashes" in shell("doctor").stdout
    assert customers(shell) == 2


@pytest.mark.parametrize(("key", "cause"), [("", "is not set"), ("another", "is another key")])
def test_a_lost_key_stops_writes_until_the_hashes_are_forgotten(shell, monkeypatch, key, cause):
    monkeypatch.setenv("DEDUP_IDENTIFIER_KEY", KEY)
    shell("import orders.csv")
    monkeypatch.setenv("DEDUP_IDENTIFIER_KEY", key)
    assert cause in shell("import orders.csv", status=1).stderr
    assert cause in shell("doctor", status=1).stdout
    shell("rebuild --forget-identifiers --dry-run")
    assert customers(shell) == 2
    shell("rebuild --forget-identifiers")
    assert customers(shell) == 3
    shell("import orders.csv")
    assert customers(shell) == (2 if key else 3)
    shell("check")


def test_a_company_adds_an_identifier_in_its_settings(shell, monkeypatch):
    monkeypatch.setenv("DEDUP_IDENTIFIER_KEY", KEY)
    Path("dedup.toml").write_text(
        '[identifiers.birth_number]\nkind = "exclusive"\n'
        'check = "cz.rc"\ncolumns = ["Rodné číslo"]\n'
        '[identifiers.crm]\nkind = "account"\n',
        "utf-8",
    )
    Path("orders.csv").write_text(
        "order_id,order_person_id,first_name,last_name,gender,birth_date,RODNE CISLO,crm,lde_id\n"
        "A,P1,Pavel,Novak,M,1971-03-19,710319/2745,,L1\n"
        "B,P1,Pavel,Dvorak,M,,7103192745,c-7,\n"
        "C,P1,Pavel,Kral,M,1971-03-19,,C-7,\n"
        "D,P1,Pavel,Cerny,M,1971-03-19,,L1,\n"
    )
    shell("import orders.csv")
    assert [row.split(",")[2:4] for row in shell.rows()[1:]] == [
        *[["1", "false"]] * 3,
        ["2", "false"],
    ]


def test_evaluate_by_pesel_says_what_it_left_out_and_lists_the_errors(shell, monkeypatch):
    shell("import orders.csv")
    assert "No stored row has a pesel" in shell.error("evaluate --by pesel", status=1)
    monkeypatch.setenv("DEDUP_IDENTIFIER_KEY", KEY)
    shell("import orders.csv")
    assert "leaves out 1 rows (33%)" in shell("evaluate --by pesel --errors wrong.csv").stdout
    assert [row.split(",")[:3] for row in Path("wrong.csv").read_text().splitlines()] == [
        ["truth_id", "error", "order_id"],
        ["1", "split", "A"],
        ["1", "split", "B"],
    ]
    assert shell.json("evaluate --by pesel")["people_wrong_per_10k"] == 10_000
    assert "is a database" in shell.error("evaluate --by pesel --errors dedup.db", status=2)
    assert "overwrite" in shell.error("evaluate wrong.csv --errors wrong.csv", status=2)


def test_a_line_of_json_may_hold_them_as_the_api_does(shell, monkeypatch):
    monkeypatch.setenv("DEDUP_IDENTIFIER_KEY", KEY)
    row = {"order_person_id": "P1", "first_name": "Oliwia", "gender": "K", "birth_date": None}
    Path("orders.jsonl").write_text(
        "\n".join(
            json.dumps({**row, "order_id": name, "last_name": name, "identifiers": {"pesel": text}})
            for name, text in (("Stachura", "04250664201"), ("Kania", 4250664201))
        )
    )
    shell("import orders.jsonl")
    assert customers(shell) == 1
    assert NUMBERS[0] not in b"".join(path.read_bytes() for path in Path().glob("*.db*"))


def test_pesels_stand_in_for_the_gender_and_birth_date_columns(shell, monkeypatch):
    rows = "order_id;order_person_id;Imię;Nazwisko;PESEL\nA;P1;Oliwia;Stachura;04250664201\n"
    Path("orders.csv").write_text(rows + "A;P2;Jan;Lis;\n", "utf-8")
    refusal = shell.error("import orders.csv", status=2)
    assert "no column gender, birth_date" in refusal
    assert "once DEDUP_IDENTIFIER_KEY is set" in refusal
    monkeypatch.setenv("DEDUP_IDENTIFIER_KEY", KEY)
    assert shell.json("import orders.csv")["skipped"] == 1
    assert "Stachura,F,2004-05-06" in shell.rows("export --customers")[1]
    Path("orders.csv").write_text(rows + "A;P2;Jan;Lis;\nA;P3;Ewa;Lis;brak\n", "utf-8")
    assert "at least half of the people" in shell.error("import orders.csv", status=2)
