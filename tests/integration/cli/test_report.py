import csv
from pathlib import Path

import pytest

ORDERS = """\
order_id,ordered_at,total_amount,currency,order_person_id,role,first_name,last_name,gender,birth_date,destination
A,2023-12-31T23:30:00Z,100,PLN,P1,orderer,Anna,Nowak,K,1985-03-15,Łeba
A,2023-12-31T23:30:00Z,100,PLN,P2,passenger,Jan,Kot,M,1980-01-02,Łeba
B,,50,pln,P1,orderer,Anna,Nowak,K,1985-03-15,=1+1
"""
REPORT = "report --analytics analytics.db"


@pytest.fixture
def shell(shell):
    Path("trips.csv").write_text(ORDERS, "utf-8")
    shell("import trips.csv --analytics analytics.db --source-name old")
    return shell


def test_the_text_names_each_audience_and_the_orders_add_up(shell, monkeypatch):
    monkeypatch.setenv("DEDUP_REPORT_TIME_ZONE", "Europe/Warsaw")
    text = " ".join(shell(f"{REPORT} --by source").stdout.split())
    for line in (
        "Years are counted in Europe/Warsaw.",
        "2024 1 1 1 0 no date 1",
        "Those listed as passengers: 0 of 1 customers came back",
        "Everyone on an order: 1 of 2 customers came back",
        "Households: 1 of 1 households came back",
        "PLN 150.00 150.00 (100.0%) 50.00 (33.3%) 0.00 (0.0%)",
        "old 2 1 (50.0%) 0 1 1 1 150.00 PLN",
    ):
        assert line in text


def test_a_breakdown_is_written_as_a_table(shell):
    shell(f"{REPORT} --by destination --audience passengers -o out.csv")
    lines = Path("out.csv").read_text("utf-8").splitlines()
    assert [row[:3] for row in csv.reader(lines)] == [
        ["destination", "orders", "orders_without_customer"],
        ["'=1+1", "1", "1"],
        ["Łeba", "1", "0"],
    ]
    printed = shell(f"{REPORT} --by destination --audience passengers --csv").stdout
    assert printed.splitlines() == lines


def test_a_mistake_is_named_and_overwrites_nothing(shell):
    assert "by: source, destination" in shell.error(f"{REPORT} --by hotel", status=2)
    assert "is a database" in shell.error(f"{REPORT} -o analytics.db", status=2)
    assert shell.json(f"{REPORT} --by destination")["passengers"]["breakdown"][1]["customers"] == 1


def test_the_figures_need_no_store_and_create_none(shell):
    found = shell.json(f"{REPORT} --db nowhere.db")
    assert found["orders"] == shell.json(REPORT)["orders"] > 0
    assert [said[:24] for said in found["missing"]] == ["The store cannot be read"]
    assert not Path("nowhere.db").exists()
