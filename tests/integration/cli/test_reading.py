import json
from pathlib import Path

import pytest


def test_export_gives_a_row_for_each_person_on_a_sold_order(loaded):
    result = loaded("export")
    assert result.stderr == ""
    header, jan, _, again, skipped = (row.split(",")[-1] for row in result.stdout.splitlines())
    assert (header, jan.isdigit(), again, skipped) == ("household_id", True, jan, "")
    assert loaded.rows() == [
        "order_id,order_person_id,customer_id,needs_review,skip_reason",
        "A,P1,1,true,",
        "A,P2,2,false,",
        "B,P1,1,true,",
        "C,P1,,false,missing birth date",
    ]


def test_export_gives_a_row_for_each_customer(loaded):
    assert loaded.rows("export --customers") == [
        "customer_id,first_name,last_name,gender,birth_date,street,postal_code,city,emails,phones,"
        "needs_review,links,best_email,best_phone",
        "1,Jan,Kovalsky,M,1990-05-15,,,,jan@example.com,+48500100200,true,2,jan@example.com,+48500100200",
        "2,Łucja,Żak,F,1992-02-11,,,,jan@example.com,,false,1,,",
    ]


def test_an_exported_files_suffix_sets_its_format(loaded):
    assert loaded("export -o out.jsonl").stdout == ""
    assert json.loads(Path("out.jsonl").read_text().splitlines()[-1])["customer_id"] is None
    assert "nowhere" in loaded.error("export -o nowhere/out.csv", status=1)


def test_customer_gives_the_promised_keys(loaded):
    promised = {
        "customer_id": 1,
        "first_name": "Jan",
        "last_name": "Kovalsky",
        "gender": "M",
        "birth_date": "1990-05-15",
        "emails": ["jan@example.com"],
        "phones": ["+48500100200"],
        "needs_review": True,
        "links": [{"order_id": order_id, "order_person_id": "P1"} for order_id in "AB"],
    }
    found = loaded.json("customer 1")
    assert {key: found[key] for key in promised} == promised
    assert "Kowalski" in loaded("customer 1").stdout


def test_a_retired_id_gives_its_successor_and_a_deleted_one_fails(loaded):
    Path("more.csv").write_text(
        "order_id,order_person_id,first_name,last_name,gender,birth_date\n"
        "A,,,,,\nD,P1,Jan,Kovalsky,M,1990-05-15\n"
    )
    loaded("import more.csv")
    assert loaded.json("customer 1")["customer_id"] == 3
    assert "no customer 2" in loaded.error("customer 2 --json", status=1)


def test_status_gives_the_promised_counts(loaded):
    promised = {"orders": 3, "links": 3, "skipped": 1, "customers": 2, "needs_review": 1}
    promised |= {"pending": 3, "dead_letters": 0}
    found = loaded.json("status")
    assert {key: found[key] for key in promised} == promised
    assert ["needs", "review", "1"] in map(str.split, loaded.rows("status"))


def test_why_gives_the_promised_keys_and_a_sentence(loaded):
    found = loaded.json("why A P1 B P1")
    assert (found["same_customer"], found["verdict"]) == (True, "probable")
    assert found["rule"] == "one_discrepancy"
    assert found["evidence"][1] == {
        "field": "last_name",
        "level": "near",
        "how": "the same sound",
        "left": "Kowalski",
        "right": "Kovalsky",
    }
    assert loaded.rows("why A P1 A P2")[:2] == [
        "A/P1 and A/P2 are two customers.",
        "Verdict: different, by the rule other_first_name. The first names are different.",
    ]


def test_search_finds_a_name_typed_without_diacritics(loaded):
    assert [customer["customer_id"] for customer in loaded.json("search lucja zak")] == [2]
    assert "No customer fits" in loaded.error("search nobody", status=1)


def test_evaluate_scores_the_store_against_a_labelled_file(loaded):
    Path("truth.csv").write_text("order_id,order_person_id,truth_id\nA,P1,x\nB,P1,y\nA,P2,z\n")
    assert loaded.json("evaluate truth.csv")["people_wrong_per_10k"] == 6666.7


def test_users_text_cannot_steer_the_terminal(loaded):
    Path("odd.csv").write_text(
        "order_id,order_person_id,first_name,last_name,gender,birth_date\n"
        "D,P1,Ewa,Li\as[red],K,1970-01-09\n"
    )
    loaded("import odd.csv")
    assert "Li\ufffds[red]" in loaded("customer 3").stdout
    assert "X\ufffd\ufffdY" in loaded.error("why A P1", "X\n\aY", "P1", status=1)


@pytest.mark.parametrize(
    "line",
    ["export", "export -o out.csv", "status", "customer 1", "review list", "rebuild", "erase 1"],
)
def test_a_mistyped_store_is_reported_and_not_created(shell, line):
    assert "holds no store" in shell.error(f"{line} --db typo.db", status=1)
    assert [path.name for path in Path().iterdir()] == ["orders.csv"]


def test_a_mistyped_analytics_database_is_reported_and_not_created(shell):
    assert "typo.db" in shell.error("report --analytics typo.db", status=1)
    assert not Path("typo.db").exists()


@pytest.mark.parametrize(
    "line",
    [
        *("customer one", "why A P1 B", "import", "report", "erase", "erase 1 --link A P1"),
        *("review undo A P1", "review same A P1 A P1", "status --db=", "status --config none.toml"),
    ],
)
def test_wrong_usage_exits_with_2(loaded, line):
    assert loaded.error(line, status=2)


def test_the_store_may_be_named_before_or_after_the_command_and_beats_the_environment(
    loaded, monkeypatch
):
    monkeypatch.setenv("DEDUP_DB", "other.db")
    assert loaded.rows("--db dedup.db export") == loaded.rows("export --db dedup.db")
    assert "other.db" in loaded.error("export", status=1)


def test_an_export_never_overwrites_a_database(loaded):
    assert "is a database" in loaded("export -o dedup.db", status=2).stderr
    assert loaded.json("status")["orders"] == 3


@pytest.mark.parametrize("seconds", ["nan", "inf", "0"])
def test_an_impossible_interval_is_wrong_usage(loaded, seconds):
    assert "--interval" in loaded(f"run --analytics a.db --interval {seconds}", status=2).stderr
