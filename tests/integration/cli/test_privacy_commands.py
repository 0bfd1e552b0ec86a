from pathlib import Path

import pytest

ORDERS = """\
order_id,ordered_at,powrot,opis,order_person_id,role,first_name,last_name,gender,birth_date,email
A,2009-03-01,2009-07-14,Zaliczka od Jana Kowalskiego,P1,orderer,Jan,Kowalski,M,1980-05-15,jk@example.com
A,2009-03-01,2009-07-14,Zaliczka od Jana Kowalskiego,P2,passenger,Łucja,Żak,K,1982-02-11,jk@example.com
B,2009-04-01,2999-01-01,,P1,orderer,Anna,Lis,K,1970-01-09,
C,,,,P1,orderer,Piotr,Nowak,M,1985-08-20,
"""  # noqa: E501


@pytest.fixture
def shop(shell):
    Path("orders.csv").write_text(ORDERS, "utf-8")
    shell("import orders.csv")
    return shell


def erased(shell):
    return [row[:4] for row in shell.rows() if row.endswith("erased")]


def test_a_dry_run_shows_the_contacts_that_go_and_one_can_be_kept(shop):
    shown = shop("erase --link A P1 --dry-run").stdout
    assert "jk@example.com  goes  nobody else uses it without them  A/P2" in shown
    assert erased(shop) == []
    assert "A/P2" in shop("erase --link A P1 --yes --keep JK@example.com").stdout.splitlines()[1]
    assert "jk@example.com" in shop("export --customers").stdout


def test_expire_counts_asks_and_erases(shop):
    assert shop.json("expire --years 5 --dry-run")["customers"] == 3
    assert "Erase 3 customers" in shop("expire --years 5", typed="n\n", status=1).stderr
    assert erased(shop) == []
    assert shop.json("expire --years 5 --column powrot --yes")["customers"] == 2
    assert "has no date: 1." in shop("expire --years 5", typed="y\n").stdout
    shop("import orders.csv")
    assert erased(shop) == ["A,P1", "A,P2", "B,P1"]
    assert "--years" in shop.error("expire", status=2)
    assert "whole number" in shop.error("expire --years 0 --yes", status=2)


def test_the_access_log_takes_filters(shop):
    shop("export-person --link A P1 --by ola")
    shop("export-person --link B P1 --by iza")
    for wanted in ("--link A P1", "--operator ola --action export --since 2020-01-01"):
        assert [entry["operator"] for entry in shop.json(f"access-log {wanted}")] == ["ola"]
    assert shop.json("access-log --until 2020-01-01") == []


def test_a_seat_that_an_old_journal_blocks_is_listed_and_lifted(shop):
    Path("old.json").write_text(
        '{"format": 1, "decisions": [], "erasures": [{"at": "2025-01-01T00:00:00+00:00",'
        ' "key": {"order_id": "B", "order_person_id": "P1"}, "operator": "ola"}]}'
    )
    shop("journal replay old.json")
    assert shop.rows("seat-blocks list")[1].split() == ["B", "P1", "2025-01-01", "ola"]
    shop("seat-blocks lift B P1 --yes")
    assert "not blocked" in shop.error("seat-blocks lift B P1 --yes", status=1)
    shop("import orders.csv")
    assert erased(shop) == shop.json("seat-blocks list") == []


def test_free_text_is_left_out_and_what_is_stored_of_it_can_be_cleaned(shop):
    assert shop.json("import orders.csv")["free_text_columns"] == ["opis"]
    Path("dedup.toml").write_text('[files]\norder_columns = ["opis", "powrot"]\n')
    Path("more.csv").write_text(ORDERS.replace("Zaliczka od Jana Kowalskiego", "woli parter"))
    shop("import more.csv")
    assert shop.json("clean-order-data --dry-run") == {"orders": 0, "columns": {}}
    Path("dedup.toml").unlink()
    assert "may be personal in: opis." in shop("doctor").stdout
    assert shop.json("clean-order-data --dry-run") == {"orders": 1, "columns": {"opis": 1}}
    assert shop.json("clean-order-data --keep Opis --yes")["orders"] == 0
    assert "woli parter" in shop("export-person --link A P1 --doubtful").stdout
    assert "Cleaned 1 orders" in shop("clean-order-data", typed="y\n").stdout
    assert b"woli parter" not in Path("dedup.db").read_bytes()


def test_expire_takes_its_period_from_the_settings(shop):
    Path("dedup.toml").write_text('[retention]\nyears = 5\ncolumn = "powrot"\n')
    assert shop.json("expire --dry-run")["customers"] == 2
    Path("dedup.toml").write_text("[retention]\nyears = 0\n")
    assert "retention.years" in shop.error("expire --yes", status=2)


def test_an_erasure_holds_on_a_named_sources_order_and_on_no_other(shop):
    shop("import orders.csv --source-name old")
    shop("review different B P1 old:B P1")
    shop("erase --link old:B P1 --yes")
    shop("import orders.csv --source-name old")
    shop("import orders.csv")
    assert [row for row in shop.rows() if row.endswith("erased")] == ["old:B,P1,,false,erased"]


def test_a_second_erasure_says_that_the_first_was_done(shop):
    shop("erase 1 --yes")
    assert "Customer 1 has already been erased." in shop.error("erase 1 --yes", status=1)
    assert "There is no customer 99." in shop.error("erase 99 --yes", status=1)
