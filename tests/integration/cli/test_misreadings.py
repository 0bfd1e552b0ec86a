"""A file or a source in which nobody can be identified makes the command fail, and says why."""

import signal
from pathlib import Path

import pytest

from dedup import Order, Person
from dedup.demo.exchange import create_exchange, write_orders
from tests.pesels import KEY, pesel

HEADER = "order_id,order_person_id,first_name,last_name,gender,birth_date\n"
FAULTS = [
    ("1", "1985-03-15", "11 of 11 people have a gender code"),
    ("M", "1985074", "11 of 11 people have a birth date"),
    ("M", "1900-01-01", "11 of 11 people have a birth date"),
]


def write(count, gender, born, *more):
    rows = (f"R{number},P1,Jan,Nowak,{gender},{born}\n" for number in range(count))
    Path("odd.csv").write_text("".join([HEADER, *rows, *more]))


@pytest.mark.parametrize(("gender", "born", "cause"), FAULTS)
def test_such_a_file_fails_each_time_and_its_orders_are_stored(shell, gender, born, cause):
    write(11, gender, born)
    assert "are stored" not in shell("import odd.csv --dry-run", status=1).stderr
    for files in ("odd.csv", "odd.csv", "orders.csv odd.csv"):
        error = shell(f"import {files}", status=1).stderr.splitlines()[-1]
        assert error.startswith(f"Error: Nobody was identified in odd.csv: {cause}")
    assert shell.json("status")["orders"] == 11 + 3
    write(11, "M", "1985-03-15")
    assert shell.json("import odd.csv")["new"] == 11


def test_a_few_typos_or_empty_cells_or_one_identified_person_are_no_failure(shell):
    write(10, "1", "1985-03-15")
    shell("import odd.csv --dry-run")
    write(11, "", "")
    shell("import odd.csv --dry-run")
    write(11, "1", "1985-03-15", "S,P1,Jan,Nowak,M,1985-03-15\n")
    assert "11    with a gender code that is not known" in shell("import odd.csv --dry-run").stdout


@pytest.fixture
def run_once(shell, monkeypatch):
    # The command would take over pytest's own signals.
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run_once(gender, born):
        create_exchange("shop.db")
        people = [Person("P1", "Jan", "Nowak", gender, born)]
        write_orders("shop.db", [Order(f"R{number}", people) for number in range(11)])
        return shell("run --once --source shop.db", status=1).stderr.splitlines()[-1]

    return run_once


@pytest.mark.parametrize(("gender", "born", "cause"), FAULTS)
def test_such_a_source_fails_and_its_orders_are_stored(shell, run_once, gender, born, cause):
    assert f"Nobody was identified in the source: {cause}" in run_once(gender, born)
    assert shell.json("status")["orders"] == 11


def test_the_remedy_for_a_sources_gender_codes_works(shell, run_once):
    assert "[source.genders], and run `dedup reconcile`" in run_once("1", "1985-03-15")
    Path("dedup.toml").write_text("[source.genders]\nmale = [1]\nfemale = [2]")
    shell("reconcile --source shop.db")
    assert shell.json("status")["customers"] == 1


@pytest.mark.parametrize("command", ["run --once", "reconcile"])
def test_a_good_source_does_not_hide_a_misread_one(shell, run_once, command):
    for database, gender in (("shop.db", "M"), ("old.db", "1")):
        create_exchange(database)
        people = [Person("P1", "Jan", "Nowak", gender, "1985-03-15")]
        write_orders(database, [Order(f"{gender}{number}", people) for number in range(11)])
    Path("dedup.toml").write_text('source_db = "shop.db"\n[sources.old]\nurl = "old.db"')
    error = shell(command, status=1).stderr.splitlines()[-1]
    assert error.startswith("Error: Nobody was identified in the source old: 11 of 11")
    assert "[sources.old.genders]" in error
    assert shell.json("status")["orders"] == 22


def test_a_file_whose_pesels_identify_its_people_is_no_failure(shell, monkeypatch):
    rows = (f"R{n},P1,Jan,Nowak,1,1985074,{pesel(gender='M')}\n" for n in range(11))
    Path("odd.csv").write_text("".join([HEADER.replace("\n", ",pesel\n"), *rows]))
    shell("import odd.csv", status=1)
    monkeypatch.setenv("DEDUP_IDENTIFIER_KEY", KEY)
    assert shell.json("import odd.csv")["new"] == 11
