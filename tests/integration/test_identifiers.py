"""Identifiers from the edge to the store: hashed once, bound to one key, and erased with people."""

import logging
from datetime import UTC, date, datetime, timedelta
from traceback import format_exception

import pytest
from attrs import evolve

from dedup import BadInput, Item, Order, Person, Refused, Settings, Unavailable
from dedup.application.stages import stage2
from dedup.entrypoints.plain_data import plain
from dedup.testing import MemorySink, MemorySource
from tests.pesels import KEY, pesel
from tests.stores import in_memory

HERS, NAMESAKES, PASSPORT = pesel(), pesel(serial=456), "EA1029384"
ANNA = Person("P1", "Anna", "Sobczak", "K", "1985-03-15")
WITH_PESEL = evolve(ANNA, identifiers={"pesel": HERS})
NAMESAKE = evolve(ANNA, identifiers={"pesel": NAMESAKES})
REMARRIED = evolve(WITH_PESEL, last_name="Zielińska")
A, B, C = ("A", "P1"), ("B", "P1"), ("C", "P1")


@pytest.fixture
def dedup(new_dedup):
    return new_dedup(identifier_key=KEY)


def book(dedup, **people):
    dedup.take(Order(order_id, [person]) for order_id, person in people.items())


def together(dedup, a, b):
    return dedup.customer_for(*a) == dedup.customer_for(*b)


def stored_numbers(store):
    """The identifiers of everyone who is linked, skipped or queued."""
    with store.reading() as uow:
        people = [link.snapshot.person for link in uow.links.all()]
        people += [skipped.person for skipped in uow.skipped.all()]
        people += [who for message in uow.queues.with_payload() for who in message.order.people]
    return [text for person in people for text in (person.identifiers or {}).values()]


def test_only_hashes_are_queued_retried_stored_and_nothing_shows_even_those(
    new_dedup, store, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG, "dedup")
    sink = MemorySink()
    dedup = new_dedup(identifier_key=KEY, analytics=sink)
    anna = evolve(ANNA, identifiers={"pesel": HERS, "passport": PASSPORT})
    items = [Item("I1", {"ticket": {"for": [f"doc {PASSPORT.lower()}"]}, "seat": "14C"})]
    order = Order("A", [anna], details={"Nr PESEL": "1", "ref": int(HERS)}, items=items)
    dedup.submit([order, Order("S", [evolve(anna, last_name=None)])])
    queued = stored_numbers(store)
    dedup.process()
    settle = stage2.settle

    def failing_on_b(part, *arguments):
        return {}[repr(part)] if "'B'" in repr(part.links) else settle(part, *arguments)

    with monkeypatch.context() as broken:
        broken.setattr(stage2, "settle", lambda *arguments: {}[repr(arguments)])
        with pytest.raises(Unavailable) as bug:
            dedup.take([evolve(order, id="B")])
        broken.setattr(stage2, "settle", failing_on_b)
        assert dedup.take([evolve(order, id="B")])[0].state == "waiting"
    hashes = {text[1:33] for text in stored_numbers(store)}
    assert (len(queued), len(stored_numbers(store)), len(hashes)) == (4, 6, 2)

    book(dedup, C=REMARRIED)
    dossier = dedup.privacy.view(dedup.customer_for(*A).id)
    assert plain(dossier.bookings[0].person)["identifiers"] == {"pesel": "•••", "passport": "•••"}
    results = [dossier, dedup.why(A, C), dedup.skipped(), dedup.receipts("B"), order.people]
    shown = repr([results, plain(results[:-1]), sink.read("AS"), dedup.settings, caplog.text])
    shown += "".join(format_exception(bug.value))
    assert "14C" in shown
    for secret in (HERS, PASSPORT, PASSPORT.lower(), KEY, *hashes):
        assert secret not in shown


@pytest.mark.parametrize("key", [None, "another key"])
def test_once_a_store_holds_a_hash_every_write_needs_its_key(dedup, new_dedup, key):
    other = new_dedup(identifier_key=key)
    book(dedup, A=evolve(ANNA, identifiers={"pesel": "brak"}))
    book(other, B=ANNA)
    dedup.submit([Order("C", [WITH_PESEL])])
    for write in (
        lambda: other.submit([Order("D", [ANNA])]),
        lambda: book(other, D=ANNA),
        other.process,
        other.rebuild,
        lambda: other.review.different(A, B),
    ):
        with pytest.raises(Unavailable, match="DEDUP_IDENTIFIER_KEY"):
            write()
    dedup.process()
    assert len(other.customer_for(*A).links) == 3
    assert other.check() == []
    assert other.status().dead_letters == 0


def test_a_look_up_uses_the_number_and_refuses_to_guess_under_another_key(dedup, new_dedup):
    book(dedup, A=WITH_PESEL)
    assert dedup.look_up(evolve(REMARRIED, birth_date=None)).rule == "same_identifier"
    assert dedup.look_up(NAMESAKE).customer_id is None
    with pytest.raises(Unavailable, match="another key"):
        new_dedup(identifier_key="another key").look_up(WITH_PESEL)


@pytest.mark.parametrize("given", [{HERS: "pesel"}, {"pesel": int(HERS)}, HERS, {"lde_id": "L1"}])
def test_a_wrong_name_or_type_is_refused_without_repeating_it(dedup, given):
    for call in (dedup.submit, dedup.take):
        with pytest.raises(BadInput, match="pesel, passport, loyalty_card") as refusal:
            call([Order("A", [evolve(ANNA, identifiers=given)])])
        assert HERS not in str(refusal.value)


def test_an_operator_cannot_join_two_pesels_even_through_a_third_row(dedup):
    book(dedup, A=WITH_PESEL, B=NAMESAKE, C=evolve(ANNA, last_name="Wrona"))
    dedup.review.same(C, B)
    for pair in ((A, B), (A, C)):
        with pytest.raises(Refused, match="PESEL"):
            dedup.review.same(*pair)
    for sort in (dedup.review.preview, dedup.review.sort):
        with pytest.raises(Refused, match="PESEL"):
            sort([[A, B]])
    assert len(dedup.review.decisions()) == 1
    assert together(dedup, B, C)
    assert dedup.why(A, B).rule == "two_identifiers"


def test_pesels_that_arrive_later_overrule_a_decision_for_as_long_as_they_differ(dedup):
    book(dedup, A=WITH_PESEL, B=evolve(ANNA, last_name="Wrona"))
    dedup.review.same(A, B)
    book(dedup, B=evolve(NAMESAKE, last_name="Wrona"))
    assert not together(dedup, A, B)
    assert dedup.why(A, B).kept_apart_by.rule == "two_identifiers"
    with pytest.raises(Refused, match="PESEL"):
        dedup.review.same(A, B)
    book(dedup, B=evolve(ANNA, last_name="Wrona"))
    assert together(dedup, A, B)


def test_an_operator_can_part_two_holders_of_one_pesel(dedup):
    book(dedup, A=WITH_PESEL, B=REMARRIED)
    dedup.review.different(A, B)
    assert not together(dedup, A, B)


def test_a_supplied_birth_date_survives_a_rebuild(dedup):
    book(dedup, A=evolve(WITH_PESEL, gender=None, birth_date=None))
    assert dedup.rebuild().events == ()
    customer = dedup.customer_for(*A)
    assert (customer.gender, str(customer.birth_date)) == ("F", "1985-03-15")


def test_adding_a_number_to_an_old_order_does_not_make_its_name_the_newest(dedup, clock):
    book(dedup, A=ANNA)
    clock.advance(seconds=60)
    book(dedup, B=REMARRIED)
    clock.advance(seconds=60)
    book(dedup, A=WITH_PESEL)
    assert dedup.customer_for(*A).last_name == "Zielińska"


def test_an_erasure_takes_the_number_off_the_fellow_passengers_too(new_dedup, store):
    source = MemorySource()
    dedup = new_dedup(identifier_key=KEY, source=source)
    son = Person("P2", "Igor", "Sobczak", "M", "2014-06-01", identifiers={"pesel": HERS})
    order = Order("A", [WITH_PESEL, son], modified_at=datetime(2024, 1, 1, tzinfo=UTC))
    source.put([order])
    dedup.reconcile()
    dedup.submit([Order("B", [REMARRIED, son])])
    dedup.privacy.erase(dedup.customer_for(*A).id)
    assert stored_numbers(store) == []
    dedup.reconcile()
    assert stored_numbers(store) == []
    assert dedup.check() == []


@in_memory
def test_a_charters_list_with_only_names_and_pesels_is_identified(dedup):
    days = [date(1950, 1, 2) + timedelta(20 * n) for n in range(300)]
    people = [Person(f"P{day}", "Anna", "Lis", identifiers={"pesel": pesel(day)}) for day in days]
    dedup.take([Order("A", people)])
    assert sorted(customer.birth_date for customer in dedup.customers()) == days


def test_forgetting_reaches_linked_skipped_and_queued_people(dedup, new_dedup, store):
    book(dedup, A=WITH_PESEL, B=evolve(WITH_PESEL, last_name=None))
    dedup.submit([Order("C", [REMARRIED])])
    keyless = new_dedup()
    keyless.rebuild(forget_identifiers=True)
    assert stored_numbers(store) == []
    keyless.process()
    assert not together(keyless, A, C)
    assert keyless.check() == []


def test_settings_take_the_key_from_the_environment_that_they_are_given(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DEDUP_IDENTIFIER_KEY", KEY)
    assert Settings().identifier_key == Settings.load().identifier_key == KEY
    assert Settings.load(environ={}).identifier_key is None


@pytest.mark.parametrize(
    ("added", "named"),
    [
        ({"visa": {"kind": "unique"}}, "identifiers.visa.kind"),
        ({"visa": {"kind": "personal", "check": "pl.visa"}}, "identifiers.visa.check"),
        ({"email": {"kind": "personal"}}, "identifiers.email"),
        ({"a:b": {"kind": "personal"}}, "identifiers.a:b"),
    ],
)
def test_a_wrong_identifier_in_the_settings_is_named(added, named):
    with pytest.raises(BadInput, match=named):
        Settings(identifiers=added)


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        (HERS, "pesel"),
        (f"sobczak {HERS}", "pesel"),
        ("ea 1029384", "passport"),
        ("rc77001", "loyalty_card"),
    ],
)
def test_search_finds_a_customer_by_a_number_and_not_her_namesake(dedup, new_dedup, typed, field):
    numbers = {"pesel": HERS, "passport": PASSPORT, "loyalty_card": "RC77001"}
    book(dedup, A=evolve(ANNA, identifiers=numbers), B=NAMESAKE)
    (hit,) = dedup.find(typed).hits
    assert (hit.customer, hit.matches[-1].field) == (dedup.customer_for(*A), field)
    assert HERS not in repr(hit)
    assert new_dedup().search(typed) == []
