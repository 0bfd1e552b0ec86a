"""`dedup check`: the store's invariants, and its agreement with the source and analytics."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import attrs

from dedup.application.analytics.pairing import pairing_conflict
from dedup.application.analytics.reconciliation import differing_orders
from dedup.application.intake.admission import erased_on
from dedup.application.intake.screening import screen
from dedup.application.intake.source_names import in_own_name
from dedup.application.maintenance.store_check import damage_in
from dedup.application.ports.health import job_of
from dedup.application.ports.records import OrderRecord, QueueName
from dedup.application.ports.sink import AnalyticsSink
from dedup.application.ports.source import OrderSource
from dedup.application.ports.store import UnitOfWork
from dedup.application.ports.workspace import OpenWorkspace
from dedup.application.reader import Reader
from dedup.application.scanner.known_parts import require_known_parts
from dedup.application.scanner.named_source import under_name
from dedup.application.stages.stage1 import sale_of
from dedup.domain.errors import Unavailable
from dedup.domain.model.orders import CANCELLED, IN_PROGRESS, IncomingOrder, Order, Person
from dedup.domain.model.sources import UNNAMED

_PAGE = 2_000
_EXAMPLES = 5
_REBUILD = "Run `dedup rebuild`."
_RECONCILE = "Run `dedup reconcile`."


@attrs.frozen
class Problem:
    """One kind of damage, with how often it was found and the ids of the first few."""

    kind: str
    count: int
    examples: tuple[str, ...]
    message: str


def check(
    reader: Reader,
    open_workspace: OpenWorkspace,
    sources: Mapping[str, OrderSource],
    sink: AnalyticsSink | None,
) -> list[Problem]:
    with open_workspace() as workspace, reader.reading(long_running=True) as uow:
        problems = [
            problem
            for kind, culprits, what in damage_in(uow, reader, workspace)
            for problem in _found(kind, culprits, f"{what} {_REBUILD}")
        ]
    for name, source in sources.items():
        try:
            require_known_parts(reader, name, source)
            problems += _check_source(reader, name, under_name(name, source))
        except Unavailable as error:
            if len(sources) == 1:
                raise
            problems.append(Problem("source_unavailable", 1, (job_of(name),), str(error)))
    if sink is not None:
        problems += _check_analytics(reader, sink)
    return problems


def _found(kind: str, culprits: Iterable[object], message: str) -> list[Problem]:
    ids = sorted(map(str, culprits))
    return [Problem(kind, len(ids), tuple(ids[:_EXAMPLES]), message)] if ids else []


def _check_source(reader: Reader, name: str, source: OrderSource) -> list[Problem]:
    with reader.reading() as uow:
        # Without the key, every order with an identifier would seem to differ.
        reader.require_the_key(uow)
    wrong: list[str] = []
    after = None
    while ids := source.ids_after(after, _PAGE):
        orders = source.read(ids)
        with reader.reading() as uow:
            known = uow.state.get().sources
            own = [in_own_name(order, name, known) for order in orders]
            wrong += _without_dead(uow, "inbox", _disagreeing(reader, uow, own), name)
        after = ids[-1]
    return _found("source_differs", wrong, f"Orders that differ from the source. {_RECONCILE}")


def _disagreeing(reader: Reader, uow: UnitOfWork, incoming: Collection[IncomingOrder]) -> list[str]:
    erased = erased_on(uow, incoming, reader.matcher)
    orders = [
        screen(order, reader.matcher.identifiers, erased.get(order.id)).order for order in incoming
    ]
    ids = [order.id for order in orders]
    records = uow.orders.get_many(ids)
    people: dict[str, set[Person]] = defaultdict(set)
    for link in uow.links.of_orders(ids):
        people[link.key.order_id].add(link.snapshot.person)
    for skipped in uow.skipped.of_orders(ids):
        people[skipped.key.order_id].add(skipped.person)
    return [
        order.id for order in orders if not _agrees(order, records.get(order.id), people[order.id])
    ]


def _agrees(order: IncomingOrder, record: OrderRecord | None, people: set[Person]) -> bool:
    if not isinstance(order, Order):
        return False
    sale = record.sale if record else None
    if order.status in (IN_PROGRESS, CANCELLED):
        return order.status == IN_PROGRESS or (sale is None and not people)
    return sale == sale_of(order) and people == set(order.people)


def _check_analytics(reader: Reader, sink: AnalyticsSink) -> list[Problem]:
    pairing = sink.pairing()
    wrong = list(differing_orders(reader, sink))
    with reader.reading() as uow:
        fault = pairing_conflict(pairing, uow.state.get())
        wrong = _without_dead(uow, "outbox", wrong)
        waiting = {message.order_id for message in uow.queues.of_orders("outbox", wrong)}
    is_anothers = fault and fault.code == "analytics_of_another_store"
    remedy = "If it is this store's, run `dedup reconcile --adopt`." if is_anothers else _RECONCILE
    return [
        *_found("analytics_not_paired", ["pairing"] if fault else [], f"{fault} {remedy}"),
        *_found(
            "analytics_behind",
            waiting,
            "Orders that still wait in the outbox. Let the runner catch up, and check again.",
        ),
        *_found(
            "analytics_differs",
            set(wrong) - waiting,
            f"Orders that differ in analytics. {_RECONCILE}",
        ),
    ]


def _without_dead(
    uow: UnitOfWork, queue: QueueName, order_ids: list[str], source: str = UNNAMED
) -> list[str]:
    """Leave out the orders that have a dead letter, which `status` already counts."""
    dead = {
        letter.order_id
        for letter in uow.queues.of_orders(queue, order_ids)
        # A bad row in a file explains no difference from the source.
        if letter.state != "waiting"
        and letter.source == source
        and (letter.from_source or queue == "outbox")
    }
    return [order_id for order_id in order_ids if order_id not in dead]
