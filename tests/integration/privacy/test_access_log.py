from datetime import date

from attrs import evolve

from tests.integration.people import ANNA, JAN, PIOTR, A, B, book, cancel, id_of


def test_the_log_is_filtered_by_operator_action_and_day(dedup, clock):
    book(dedup, A=JAN)
    for operator, show in (("ola", "view"), ("iza", "view"), ("ola", "export")):
        getattr(dedup.privacy, show)(1, operator=operator)
        clock.advance(days=1)

    def days(**wanted):
        return [entry.at.day for entry in dedup.privacy.access_log(**wanted)]

    assert days(operator="ola") == [3, 1]
    assert days(action="view") == [2, 1]
    assert days(operator="ola", action="view") == [1]
    assert days(since=date(2026, 1, 2)) == [3, 2]
    assert days(since=date(2026, 1, 2), until=date(2026, 1, 2)) == [2]
    assert days(operator="ola", offset=1, until=date.max) == [1]
    assert days(operator="o\x00") == days(person=10**30) == []


def test_a_person_is_found_under_earlier_ids_in_lists_and_after_the_erasure(dedup):
    book(dedup, A=JAN, a=PIOTR)
    dedup.privacy.view(id_of(dedup, A), operator="first id")
    book(dedup, B=evolve(JAN, city="Radom"))
    jan = id_of(dedup, A)
    dedup.privacy.record("search", f"customer 2, customer {jan}", operator="a list")
    dedup.privacy.record("view", "link A/P1, link Z/P1", operator="a link")
    dedup.privacy.record("search", f"customer {jan}0, link a/P1, link A/P10", operator="others")

    def operators(person):
        return [entry.operator for entry in dedup.privacy.access_log(person=person)]

    assert operators(jan) == operators(1) == operators(A) == ["a link", "a list", "first id"]
    dedup.privacy.erase(jan, operator="the officer")
    assert operators(jan) == ["the officer", "a link", "a list", "first id"]


def test_an_erasure_is_found_by_any_id_or_link_and_by_part_of_the_operators_name(dedup):
    book(dedup, A=JAN, B=evolve(JAN, first_name="Zenon"), C=JAN, D=PIOTR)
    ids = {id_of(dedup, A), id_of(dedup, B)}
    dedup.review.same(A, B)
    cancel(dedup, "C")
    dedup.privacy.erase(id_of(dedup, A), operator="Łucja Żak")
    log = dedup.privacy.access_log
    for person in (*ids, A, B, ("C", "P1")):
        assert [entry.action for entry in log(person=person)] == ["erase"]
    assert log(person=("D", "P1")) == log(operator="%") == []
    assert log(operator="łucja") == log(operator="ŻAK") == log()


def test_a_skipped_persons_erasure_is_still_found_once_their_order_is_renumbered(dedup):
    undated = evolve(JAN, birth_date=None)
    book(dedup, A=[undated, ANNA])
    dedup.privacy.erase(A)
    book(dedup, A=[ANNA, undated])
    assert dedup.privacy.past_erasure(A).erased == (A,)
    assert not dedup.privacy.is_erased(A)
