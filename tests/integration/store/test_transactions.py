"""The contract of `ports/store.py`: all or nothing, one instant, one writer."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress

import pytest

from dedup.application.ports.keys import HASHES, key_rows
from dedup.application.ports.records import Access
from dedup.domain.lifecycle.history import Event
from dedup.domain.model.decisions import Decision, Docket
from dedup.domain.model.orders import LinkKey
from tests.integration.people import ANNA, JAN, KOVALSKY, PIOTR, book, order
from tests.integration.store.values import KEYED, NOW, identity


def write_everywhere(uow, n, text):
    for name, (make, _) in KEYED.items():
        getattr(uow, name).add_many([make(n, text)])
    uow.match_keys.add_many(key_rows({identity(text): ["key"]}))
    uow.decisions.save(
        Docket([Decision(1, "same", LinkKey("A", "1"), LinkKey("B", "1"), text, NOW)])
    )
    uow.history.add_many([Event(NOW, "merged", 1, (), (), (text,))])
    uow.access_log.add(Access(NOW, text, "view", text))
    uow.queues.enqueue_for_analytics(["A"], NOW)
    uow.state.change(rules=text)


def read_everything(uow):
    return [
        *(list(getattr(uow, name).all()) for name in KEYED),
        uow.links.with_identities([identity()]),
        uow.match_keys.holders(["key"], 9),
        uow.decisions.concerning(["A"]),
        uow.history.of_customers([1]),
        uow.access_log.newest(0, 9),
        uow.queues.of_orders("outbox", ["A"]),
        uow.state.get(),
    ]


def stored(store):
    with store.reading() as uow:
        return read_everything(uow)


@pytest.mark.parametrize("fault", [ZeroDivisionError, KeyboardInterrupt])
def test_a_block_that_fails_leaves_nothing_behind(store, fault):
    with store.writing() as uow:
        write_everywhere(uow, 1, "kept")
    before = stored(store)
    with suppress(fault), store.writing() as uow:
        uow.links.remove_many([LinkKey("kept", "kept")])
        uow.match_keys.remove_many(uow.match_keys.rows_in(HASHES))
        write_everywhere(uow, 2, "lost")
        meanwhile = read_everything(uow)
        raise fault
    assert all(a != b for a, b in zip(meanwhile, before, strict=True))
    assert stored(store) == before


def test_a_first_load_stores_the_same_and_rolls_back_too(new_store):
    def load(store, first):
        with store.writing() as uow, uow.first_load() if first else nullcontext():
            write_everywhere(uow, 1, "jan")
        return stored(store)[:-2]

    store = new_store()
    empty = stored(store)
    with suppress(ZeroDivisionError), store.writing() as uow, uow.first_load():
        write_everywhere(uow, 1, "jan")
        raise ZeroDivisionError
    assert stored(store) == empty
    assert load(store, first=True) == load(new_store(), first=False)


def test_a_lengthy_read_sees_one_instant_and_holds_up_no_writer(store):
    with store.reading(long_running=True) as reader:
        before = read_everything(reader)
        with store.writing() as uow:
            write_everywhere(uow, 1, "jan")
        assert read_everything(reader) == before
    assert stored(store) != before


def test_writers_take_turns(store):
    def count(_):
        with store.writing() as uow:
            state = uow.state.get()
            uow.state.change(version=state.version + 1)
        return state.version

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(count, range(20))) == list(range(20))


def test_an_export_may_be_carried_on_by_another_thread(dedup):
    book(dedup, A=JAN, B=ANNA)
    rows = dedup.export()
    first = next(rows)
    book(dedup, C=PIOTR)
    with ThreadPoolExecutor(1) as pool:
        rest = pool.submit(list, rows).result()
    assert [row.order_id for row in (first, *rest)] == ["A", "B"]


def test_threads_that_share_a_deduplicator_make_no_duplicates(dedup):
    def work(n):
        dedup.submit([order(str(n), (JAN, KOVALSKY)[n % 2], ANNA)])
        dedup.process()
        return dedup.customer_for(str(n), "P2").first_name, dedup.look_up(ANNA).verdict

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(12))) == {("Anna", "certain")}
    assert [len(stored.links) for stored in dedup.customers()] == [12, 12]
    assert dedup.check() == []
