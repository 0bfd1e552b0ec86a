"""Makes sure that an analytics database is fed by one store, and is never ahead of it."""

from uuid import uuid4

import attrs

from dedup.application.ports.records import StoreState
from dedup.application.ports.sink import AnalyticsSink, Pairing
from dedup.application.ports.store import UnitOfWork
from dedup.application.reader import Reader
from dedup.application.transaction import Writer
from dedup.domain.errors import Refused
from dedup.domain.phrases import Phrase, phrase


def require_pairing(writer: Writer, sink: AnalyticsSink) -> StoreState:
    """Adopt a new or emptied sink, and refuse one that holds what this store never sent.

    Return the store's state as it was found.
    """
    while True:
        pairing, state = read_pairing(writer, sink)
        if conflict := pairing_conflict(pairing, state):
            raise Refused(
                phrase(
                    "analytics_not_paired",
                    "{conflict} If this is the right database, run `dedup reconcile`.",
                    conflict=conflict,
                )
            )
        if pairing and pairing.sink_id == state.sink_id:
            return state
        with writer.transaction(long_running=True, skip_rules_check=True) as tx:
            # Otherwise another runner has paired them meanwhile.
            if (sink.pairing(), tx.uow.state.get().sink_id) == (pairing, state.sink_id):
                if state.sink_id is not None:
                    live = [record.id for record in tx.uow.orders.all() if record.sale]
                    tx.enqueue_for_analytics(live)
                pair(tx.uow, sink, Pairing("", ""))
                tx.commit()
                return state


def read_pairing(reader: Reader, sink: AnalyticsSink) -> tuple[Pairing | None, StoreState]:
    """Read both sides. The sink comes first, or another runner's delivery would put it ahead."""
    pairing = sink.pairing()
    with reader.reading() as uow:
        return pairing, uow.state.get()


def pair(uow: UnitOfWork, sink: AnalyticsSink, past: Pairing) -> None:
    """Give both sides a new sink id. The sink comes first, so a crash leaves it merely unused."""
    state = uow.state.get()
    pairing = attrs.evolve(past, store_id=state.store_id, sink_id=uuid4().hex)
    sink.pair(pairing)
    uow.state.change(sink_id=pairing.sink_id)


def pairing_conflict(pairing: Pairing | None, state: StoreState) -> Phrase | None:
    """Say why this store must not simply feed this sink, if there is a reason."""
    if pairing is None:
        return None
    if pairing.store_id != state.store_id:
        return phrase(
            "analytics_of_another_store", "The analytics database is fed by another store."
        )
    if pairing.version > state.offered_version or pairing.customer_id > state.offered_customer_id:
        return phrase(
            "analytics_ahead",
            "The analytics database is ahead of the store, as after restoring a backup.",
        )
    if pairing.sink_id != state.sink_id and pairing.version:
        return phrase("analytics_replaced", "The store has since fed another analytics database.")
    return None
