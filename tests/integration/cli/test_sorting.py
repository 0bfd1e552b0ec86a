def test_a_case_is_shown_previewed_sorted_and_undone_by_its_own_operator(loaded):
    shown = loaded("review case A P1").stdout
    assert "Jan Kovalsky" in shown
    assert "A/P1 and B/P1: One detail differs slightly" in shown
    seen = loaded.json("review case A P1 A P2")["seen"]
    before = loaded.rows()

    assert "Łucja Żak" in loaded("review sort A P1 / B P1 A P2 --dry-run").stdout
    assert loaded.rows() == before
    assert "ORDER PERSON" in loaded.error("review sort A P1 / B", status=2)

    sort = f"review sort A P1 / B P1 / A P2 --by ola --seen {seen}"
    assert "Decision 1." in loaded(sort).output
    assert loaded.json("review list") == []
    assert "ola has already decided" in loaded.error(sort, status=1)
    assert "made by ola" in loaded.error("review undo 1 --only-own --by ewa", status=1)
    loaded("review undo 1 --only-own --by ola")
    assert {row["undone_by"] for row in loaded.json("review decisions")} == {"ola"}
