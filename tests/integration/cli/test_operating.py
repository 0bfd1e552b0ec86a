import json
import shutil
from pathlib import Path


def customer_ids(shell):
    return [row.split(",")[2] for row in shell.rows()[1:]]


def test_a_flagged_customer_is_listed_with_the_reason_until_confirmed(loaded):
    (flagged,) = loaded.json("review list")
    assert flagged["customer_id"] == 1
    assert flagged["why"] == "One detail differs slightly, and nothing else connects them."
    assert "A P1 B P1" in loaded("review list").stdout
    loaded("review confirm 1 --by ola --note", "Rang him")
    assert loaded.json("review list") == []
    (decision,) = loaded.json("review decisions")
    assert [decision[key] for key in ("action", "operator", "note")] == [
        "confirm",
        "ola",
        "Rang him",
    ]


def test_decisions_regroup_and_reach_analytics(loaded):
    def returning():
        return loaded.json("report --analytics analytics.db")["returning_customers"]

    assert loaded.rows("review different A P1 B P1 --analytics analytics.db") == [
        "Decision 1.",
        "A/P1 is customer 1.",
        "B/P1 is customer 3.",
    ]
    assert returning() == 0
    assert "contradicts decision 1" in loaded.error("review same B P1 A P1", status=1)
    loaded("review undo B P1 A P1 --analytics analytics.db")
    assert (customer_ids(loaded), returning()) == (["4", "2", "4", ""], 1)
    loaded("review detach B P1")
    assert customer_ids(loaded) == ["4", "2", "5", ""]
    loaded("review undo 2")
    assert "has already undone decision 2" in loaded.error("review undo 2", status=1)
    assert "No decision" in loaded.error("review undo 9", status=1)
    loaded("review same A P1 A P2")
    assert customer_ids(loaded) == ["7", "7", "7", ""]


def test_erase_shows_the_person_and_asks(loaded):
    declined = loaded("erase 1", typed="n\n", status=1)
    assert "Kowalski" in declined.stdout
    assert "cannot be undone" in declined.stderr
    loaded("erase 1", typed="", status=1)
    assert customer_ids(loaded) == ["1", "2", "1", ""]
    loaded("erase 1", typed="y\n")
    assert loaded.rows()[1:4] == ["A,P1,,false,erased", "A,P2,2,false,", "B,P1,,false,erased"]


def test_erasing_from_a_script_prints_keys_only_and_a_new_import_undoes_nothing(loaded):
    assert loaded("erase 1 --yes").output.splitlines() == ["Erased: A/P1, B/P1"]
    assert "jan@example.com" not in loaded("export --customers").stdout
    loaded("erase --link C P1 --yes")
    loaded("import orders.csv")
    assert [row.endswith("erased") for row in loaded.rows()[1:]] == [True, False, True, True]
    stored = b"".join(file.read_bytes() for file in Path().glob("dedup.db*")).lower()
    assert [
        trace for trace in (b"kowalski", b"kovalsky", b"nowak", b"500100200") if trace in stored
    ] == []


def test_erase_takes_no_retired_id(loaded):
    loaded("review same A P1 A P2")
    assert "has since become customer 3" in loaded.error("erase 1 --yes", status=1)


def test_every_command_that_shows_personal_data_is_on_record(loaded):
    lines = ["customer 1", "search jan", "why A P1 B P1", "review list", "export --customers"]
    lines += ["export-person 2", "erase 2 --yes"]
    for n, line in enumerate(lines):
        loaded(f"{line} --by operator{n}")
    recorded = [entry["operator"] for entry in loaded.json("access-log")]
    assert recorded[::-1] == [f"operator{n}" for n in range(len(lines))]


def test_export_person_prints_the_data_as_it_was_written(loaded):
    found = json.loads(loaded("export-person 1").stdout)
    assert [booking["person"]["phone"] for booking in found["bookings"]] == ["500 100 200", None]


def test_a_journal_carries_erasures_and_decisions_over_a_restore(loaded):
    shutil.copy("dedup.db", "backup.db")
    loaded("review different A P1 B P1")
    loaded("erase 2 --yes")
    Path("journal.json").write_text(loaded("journal export").stdout)
    assert "Applied 2 " in loaded("journal replay journal.json --db backup.db").stdout
    assert loaded.rows("export --db backup.db") == loaded.rows()
    for text in ("", "[]", '{"format": 1, "erasures": [{}]}', '{"format": 2}'):
        Path("journal.json").write_text(text)
        assert "journal.json" in loaded.error("journal replay journal.json", status=2)


def test_new_words_call_for_a_rebuild_whose_dry_run_changes_nothing(loaded):
    assert loaded.rows("rebuild") == ["No customer changed."]
    Path("dedup.toml").write_text(
        'upgrades = "manual"\n[words]\nplaceholder_names = ["Kovalsky"]\n'
    )
    assert "a rebuild is due" in loaded("status").stdout
    assert "dedup rebuild" in loaded.error("import orders.csv", status=1)
    assert [event["kind"] for event in loaded.json("rebuild --dry-run")] == ["detached"]
    assert customer_ids(loaded) == ["1", "2", "1", ""]
    loaded("rebuild")
    assert customer_ids(loaded) == ["1", "2", "", ""]
    assert loaded.json("status")["rebuild_due"] is False
