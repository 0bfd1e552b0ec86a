"""`dedup search` shows what `find` gives, and its released JSON keeps its shape."""

import json


def test_a_search_says_why_and_how_many(loaded):
    header, jan, _, count = loaded.rows("search janek kowalksi 1990")
    assert header.endswith("matched")
    assert jan.endswith("name jan (form), other name kowalski (typo), birth date")
    assert count == "Shown: 1 of 1. Customers: 1. Skipped people: 0."


def test_a_skipped_person_is_found_and_goes_on_record(loaded):
    assert loaded.rows("search nowak")[1].startswith("skipped C/P1  Piotr")
    assert json.loads(loaded("search nowak --full").stdout)["skipped_count"] == 1
    assert [access["subject"] for access in loaded.json("access-log")] == ["link C/P1"] * 2


def test_the_released_json_lists_only_customers_and_points_to_the_rest(loaded):
    result = loaded("search nowak --json", status=1)
    assert json.loads(result.stdout) == []
    assert "add --full" in result.stderr


def test_results_are_paged(loaded):
    assert [found["customer_id"] for found in loaded.json("search jan@example.com")] == [1, 2]
    assert loaded.json("search jan@example.com --offset 1 --limit 1")[0]["customer_id"] == 2
