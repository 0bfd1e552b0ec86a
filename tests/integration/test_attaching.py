"""People who lack a key field, and the customers that they are attached to."""

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from dedup import BadInput, Person, Refused
from dedup.testing import MemorySink
from tests.integration.people import ANNA, JAN, PIOTR, A, B, book, cancel, id_of
from tests.integration.test_invariant import orders, seeded
from tests.pesels import KEY, pesel
from tests.stores import in_memory, on_sqlite

JAN = evolve(JAN, phone="601 240 118")
UNDATED = evolve(JAN, birth_date=None)
JUNIOR = evolve(JAN, birth_date="2015-09-01")
X = ("X", "P1")


@pytest.fixture
def sink():
    return MemorySink()


@pytest.fixture
def dedup(new_dedup, sink):
    return new_dedup(incomplete="attach", analytics=sink)


def exported_id(dedup, link=X):
    assert dedup.check() == []
    return next(row.customer_id for row in dedup.export() if row[:2] == link)


def test_by_default_they_are_only_skipped(new_dedup):
    dedup = new_dedup()
    book(dedup, A=JAN, X=UNDATED)
    assert exported_id(dedup) is None


@pytest.mark.parametrize("missing", ["first_name", "last_name", "gender", "birth_date"])
def test_a_contact_attaches_them_without_changing_the_profile(dedup, sink, missing):
    book(dedup, A=JAN)
    (before,) = dedup.customers()
    book(dedup, X=evolve(JAN, email="nowy@example.org", city="Ełk", **{missing: None}))
    assert exported_id(dedup) == before.id == sink.read(["X"])["X"].customer_id
    assert dedup.receipts(["X"])[0].customer_ids == {"P1": before.id}
    assert list(dedup.customers()) == [before]


def test_a_companion_attaches_them(dedup):
    wife = evolve(ANNA, last_name="Kowalska")
    book(dedup, A=[JAN, wife], X=[evolve(UNDATED, phone=None), wife])
    assert exported_id(dedup) == id_of(dedup, A)


@pytest.mark.parametrize(
    "people",
    [
        pytest.param([evolve(UNDATED, phone=None)], id="nothing supports it"),
        pytest.param([evolve(UNDATED, first_name="Piotr")], id="another first name"),
        pytest.param([evolve(UNDATED, first_name=None)], id="only a surname"),
        pytest.param([evolve(JUNIOR, gender=None)], id="a son"),
        pytest.param([UNDATED, JAN], id="he has another seat"),
        pytest.param([UNDATED, UNDATED], id="two passengers fit him"),
    ],
)
def test_they_stay_unattached(dedup, people):
    book(dedup, A=JAN, X=people)
    assert exported_id(dedup) is None
    assert dedup.status().customers == 1


def test_an_agencys_phone_supports_nothing(dedup):
    book(dedup, A=JAN, X=UNDATED)
    clients = {
        f"C{n}": evolve(PIOTR, birth_date=f"19{50 + 3 * n}-01-{n + 10}", phone=JAN.phone)
        for n in range(10)
    }
    book(dedup, **clients)
    assert exported_id(dedup) is None
    cancel(dedup, "C0")
    assert exported_id(dedup) == id_of(dedup, A)


def test_a_son_who_travels_with_his_father_is_a_rival(dedup):
    book(dedup, A=[JAN, evolve(JUNIOR, phone=None)], X=UNDATED)
    assert exported_id(dedup) is None


def test_it_follows_the_customer_as_they_come_change_id_and_go(dedup, sink):
    book(dedup, X=UNDATED)
    book(dedup, A=JAN)
    book(dedup, B=evolve(JAN, phone=None))
    assert exported_id(dedup) == id_of(dedup, A) == sink.read(["X"])["X"].customer_id
    book(dedup, C=JUNIOR)
    assert exported_id(dedup) is None
    cancel(dedup, "C")
    dedup.review.different(A, B)
    dedup.process()
    assert exported_id(dedup) == id_of(dedup, A) != id_of(dedup, B)
    cancel(dedup, "A")
    assert exported_id(dedup) is sink.read(["X"])["X"].customer_id is None


def test_a_rebuild_changes_the_setting(new_dedup):
    book(new_dedup(), A=JAN, X=UNDATED)
    attaching = new_dedup(incomplete="attach")
    assert attaching.status().rebuild_due
    attaching.rebuild()
    book(attaching, B=JAN)
    assert exported_id(attaching) == id_of(attaching, A)
    skipping = new_dedup(incomplete="skip")
    skipping.rebuild()
    assert exported_id(skipping) is None


@st.composite
def orders_with_gaps(draw):
    whole = draw(orders())
    gaps = st.sampled_from([{}, {}, {}, {"birth_date": None}, {"first_name": None}, {"gender": ""}])
    return evolve(whole, people=[evolve(person, **draw(gaps)) for person in whole.people])


@in_memory
def test_any_history_ends_in_the_attachments_of_one_load(store_kind, new_store, new_dedup):
    attached = []

    def companions(dedup):
        rows = list(dedup.export())
        return {
            row[:2]: {other[:2] for other in rows if other.customer_id == row.customer_id}
            for row in rows
            if row.skip_reason and row.customer_id
        }

    @seeded(store_kind)
    @given(st.lists(st.lists(orders_with_gaps(), min_size=1, max_size=3), min_size=3, max_size=8))
    def holds(history):
        live, fresh = (new_dedup(store=new_store(), incomplete="attach") for _ in range(2))
        final = {}
        for batch in history:
            live.take(batch)
            final.update((sent.id, sent) for sent in batch if sent.status != "in_progress")
        fresh.take(final.values())
        assert companions(live) == companions(fresh)
        attached.extend(companions(live))

    holds()
    assert len(attached) > 10


@on_sqlite
@pytest.mark.parametrize("incomplete", ["skip", "attach"])
def test_a_caller_is_looked_up_by_name_and_phone(new_dedup, incomplete):
    dedup = new_dedup(incomplete=incomplete)
    book(dedup, A=JAN, B=JAN, C=evolve(JUNIOR, phone="602 118 340"))
    caller = Person("", "Janek", "Kowalski", phone="+48601240118")
    found = dedup.look_up(caller)
    assert (found.customer_id, found.verdict, found.orders) == (id_of(dedup, A), "probable", 2)
    assert dedup.look_up(evolve(caller, phone="603 550 271")).customer_id is None
    book(dedup, D=JUNIOR)
    assert (dedup.look_up(caller).customer_id, dedup.look_up(caller).rule) == (None, None)
    with pytest.raises(BadInput, match="phone"):
        dedup.look_up(evolve(caller, phone=None))


def test_an_operator_attaches_by_hand_under_either_setting(new_dedup):
    dedup, stranger = new_dedup(analytics=MemorySink()), evolve(UNDATED, phone=None)
    book(dedup, A=JAN, X=stranger, C=PIOTR)
    number = dedup.review.attach(X, id_of(dedup, A))
    assert dedup.review.attach(X, id_of(dedup, A)) == number
    with pytest.raises(Refused, match="Undo that first"):
        dedup.review.attach(X, id_of(dedup, ("C", "P1")))
    book(dedup, B=JAN, X=evolve(stranger, city="Ełk"))
    cancel(dedup, "A")
    dedup.rebuild()
    assert exported_id(dedup) == id_of(dedup, B)
    dedup.review.undo(number)
    dedup.process()
    assert exported_id(dedup) is None


@pytest.mark.parametrize("successor", [PIOTR, evolve(PIOTR, gender=None)])
def test_the_seats_next_holder_inherits_no_attachment(new_dedup, successor):
    dedup = new_dedup()
    book(dedup, A=JAN, X=UNDATED)
    seen, jan = dedup.review.seen(X), id_of(dedup, A)
    dedup.review.attach(X, jan, note="he phoned")
    book(dedup, X=successor)
    assert exported_id(dedup) != id_of(dedup, A) == jan
    assert [(made.state, made.note) for made in dedup.review.decisions()] == [("waits", "")]
    with pytest.raises(Refused, match="changed"):
        dedup.review.attach(X, jan, seen=seen)


def test_an_operator_takes_a_wrong_attachment_away(dedup):
    book(dedup, A=JAN, X=UNDATED)
    number = dedup.review.unattach(X)
    book(dedup, B=JAN)
    assert exported_id(dedup) is None
    dedup.review.undo(number)
    dedup.process()
    assert exported_id(dedup) == id_of(dedup, A)


def test_an_attached_row_is_erased_with_the_customer(dedup):
    book(dedup, A=JAN, X=evolve(UNDATED, first_name="Janek"))
    dedup.privacy.erase(id_of(dedup, A))
    assert [(row.customer_id, row.skip_reason) for row in dedup.export()] == [(None, "erased")] * 2


@pytest.mark.parametrize("together", [True, False])
def test_a_journal_attaches_a_row_that_arrives_after_it(new_dedup, new_store, together):
    dedup, restored = new_dedup(), new_dedup(store=new_store())
    book(dedup, A=JAN, X=UNDATED)
    dedup.review.attach(X, id_of(dedup, A))
    restored.privacy.replay(dedup.privacy.journal())
    if not together:
        book(restored, A=JAN)
    book(restored, A=JAN, X=UNDATED, **dict.fromkeys("CDEFG", PIOTR))
    assert exported_id(restored) == id_of(restored, A)


def test_a_journals_attachment_never_joins_two_customers(new_dedup, new_store):
    dedup, restored = new_dedup(), new_dedup(store=new_store())
    book(dedup, A=JAN, X=UNDATED)
    dedup.review.attach(X, id_of(dedup, A))
    book(restored, A=JAN, X=JUNIOR)
    restored.privacy.replay(dedup.privacy.journal())
    assert exported_id(restored) != id_of(restored, A)
    assert [made.state for made in restored.review.decisions()] == ["waits"]


def with_pesel(person, serial):
    return evolve(person, identifiers={"pesel": pesel(JAN.birth_date, "M", serial)})


def test_two_pesels_overrule_an_attachment_for_as_long_as_they_differ(new_dedup):
    dedup, nameless = new_dedup(identifier_key=KEY), evolve(JAN, first_name=None)
    book(dedup, A=JAN, X=with_pesel(nameless, 456))
    dedup.review.attach(X, id_of(dedup, A))
    book(dedup, B=with_pesel(JAN, 123))
    assert exported_id(dedup) is None
    book(dedup, X=with_pesel(nameless, 123))
    assert exported_id(dedup) == id_of(dedup, A)
    book(dedup, X=with_pesel(nameless, 456))
    assert exported_id(dedup) is None


def test_the_orderers_pesel_on_their_row_does_not_stop_an_attachment(new_dedup):
    dedup, son = new_dedup(identifier_key=KEY), evolve(JUNIOR, first_name="Igor")
    his_own = {"pesel": pesel(son.birth_date, "M")}
    copied = with_pesel(evolve(son, last_name=None), 123)
    book(dedup, A=evolve(son, identifiers=his_own), X=[copied, with_pesel(JAN, 123)])
    dedup.review.attach(X, id_of(dedup, A))
    assert exported_id(dedup) == id_of(dedup, A)
