def test_a_skipped_person_is_attached_until_that_is_undone(loaded):
    def counts():
        status = loaded.json("status")
        return status["skipped"], status["attached"]

    assert "no customer" in loaded.error("review unattach C P1", status=1)
    assert "lacks a key field" in loaded.error("review attach A P1 2", status=1)
    assert loaded.rows("review attach C P1 1") == ["Decision 1: attached to customer 1."]
    assert loaded.rows()[-1].startswith("C,P1,1,")
    assert counts() == (0, 1)
    assert "attached to customer 1" in loaded.error("erase --link C P1 --yes", status=1)
    loaded("review undo 1")
    assert counts() == (1, 0)


def test_a_wrong_attachment_is_taken_away(loaded, tmp_path, monkeypatch):
    monkeypatch.setenv("DEDUP_INCOMPLETE", "attach")
    loaded("rebuild")
    (tmp_path / "more.csv").write_text(
        "order_id,order_person_id,first_name,last_name,gender,birth_date,phone\n"
        "D,P1,Jan,Kowalski,M,,500100200\n"
    )
    loaded("import more.csv")
    assert loaded.rows()[-1].startswith("D,P1,1,")
    assert loaded.rows("review unattach D P1") == ["Decision 1: no longer attached."]
    assert loaded.rows()[-1].startswith("D,P1,,")
