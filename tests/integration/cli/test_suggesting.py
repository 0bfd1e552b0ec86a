HEADER = "order_id,order_person_id,first_name,last_name,gender,birth_date\n"


def test_a_suggestion_is_listed_until_it_is_decided(loaded, tmp_path):
    assert loaded.rows("review suggestions") == ["No possible duplicates."]
    (tmp_path / "more.csv").write_text(HEADER + "D,P1,Jan,Kowalski,M,1990-05-16\n")
    loaded("import more.csv")
    (pair,) = loaded.json("review suggestions")
    assert pair["a"] == {"order_id": "A", "order_person_id": "P1"}
    assert pair["b"] == {"order_id": "D", "order_person_id": "P1"}
    assert pair["reason"] in loaded("review suggestions --limit 1").stdout
    loaded("review different A P1 D P1")
    assert loaded.json("review suggestions") == []


def test_the_queue_names_both_people_of_a_tie(loaded, tmp_path):
    rows = "".join(f"{order_id},P1,Ewa,Trzos,K,1980-02-03\n" for order_id in "XYZ")
    (tmp_path / "more.csv").write_text(HEADER + rows)
    loaded("import more.csv")
    loaded("review different X P1 Y P1")
    assert "Z/P1 could also be Y/P1." in loaded("review list").stdout
