"""`dedup check`: the store's invariants, and its agreement with the source and analytics."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

import attrs

from dedup.application.analytics.pairing import pairing_conflict
from dedup.application.analytics.reconciliation import differing_orders
from dedup.application.intake.admission import erased_on
from dedup.application.intake.screening import screen
from dedup.application.intake.source_names import in_own_name
from dedup.application.ports.health import job_of
from dedup.application.ports.records import OrderRecord, QueueName
from dedup.application.ports.sink import AnalyticsSink
from dedup.application.ports.source import OrderSource
from dedup.application.ports.store import UnitOfWork
from dedup.application.reader import Reader
from dedup.application.scanner.named_source import under_name
from dedup.application.stages.attaching import wrongly_attached
from dedup.application.stages.sales import sale_of
from dedup.application.stages.stage2 import match_keys
from dedup.domain.errors import Unavailable
from dedup.domain.matching.grouping import group_links
from dedup.domain.model.customers import Customer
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
    reader: Reader, sources: Mapping[str, OrderSource], sink: AnalyticsSink | None
) -> list[Problem]:
    with reader.reading(long_running=True) as uow:
        problems = _check_store(uow, reader)
    for name, source in sources.items():
        try:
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


def _check_store(uow: UnitOfWork, reader: Reader) -> list[Problem]:
    links = {link.key: link for link in uow.links.all()}
    customers = {customer.id: customer for customer in uow.customers.all()}
    live = {record.id for record in uow.orders.all() if record.sale}
    used = {link.customer_id for link in links.values()}
    retired, state = list(uow.retired_ids.all()), uow.state.get()
    grouping = group_links(links.values(), uow.decisions.of_orders(live), reader.matcher)
    unexpected = set(uow.suggestions.likeliest(0, None)).symmetric_difference(grouping.suggestions)
    regrouped, outdated, seen = list[int](), list[int](), set[int]()
    for group in grouping.groups:
        ids = {link.customer_id or 0 for link in group.links}
        if len(ids) > 1 or ids & seen:
            regrouped += ids
        elif (stored := customers.get(min(ids))) and stored != Customer.from_links(
            stored.id, group.links, group.doubts, group.rivals
        ):
            outdated.append(stored.id)
        seen |= ids
    indexed = uow.match_keys.holds_exactly(match_keys(links.values(), reader.matcher))
    return [
        *_found(
            "other_rules",
            [state.rules] if reader.rebuild_due(uow) else [],
            f"The store was grouped under other rules. {_REBUILD}",
        ),
        *_found(
            "link_without_customer",
            (key for key, link in links.items() if link.customer_id not in customers),
            f"Links whose customer is missing. {_REBUILD}",
        ),
        *_found(
            "customer_without_link", customers.keys() - used, f"Customers with no link. {_REBUILD}"
        ),
        *_found(
            "link_without_order",
            (
                k
                for k in (*links, *(skipped.key for skipped in uow.skipped.all()))
                if k.order_id not in live
            ),
            f"People on orders that are not live. {_REBUILD}",
        ),
        *_found(
            "broken_redirect",
            (old.id for old in retired if old.link not in links or old.id in customers),
            f"Retired ids that lead nowhere, or are in use. {_REBUILD}",
        ),
        *_found(
            "id_not_issued",
            (n for n in (*customers, *(old.id for old in retired)) if n > state.last_customer_id),
            f"Ids that the store could give out again. {_REBUILD}",
        ),
        *_found("wrong_group", set(regrouped), f"Customers that a regrouping changes. {_REBUILD}"),
        *_found(
            "wrong_attachment",
            wrongly_attached(uow, reader),
            f"Incomplete people who are not attached as the rules say. {_REBUILD}",
        ),
        *_found("wrong_profile", outdated, f"Profiles that differ from their links. {_REBUILD}"),
        *_found(
            "wrong_suggestion",
            (f"{pair.a} {pair.b}" for pair in unexpected),
            f"Possible duplicates that are missing or outdated. {_REBUILD}",
        ),
        *_found("wrong_index", [] if indexed else ["keys"], f"The key index is wrong. {_REBUILD}"),
        *_found(
            "wrong_search_index",
            [] if uow.search_index.is_current() else ["terms"],
            f"The search index is wrong. {_REBUILD}",
        ),
    ]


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
    now = reader.clock()
    return [
        order.id
        for order in orders
        if not _agrees(order, records.get(order.id), people[order.id], now)
    ]


def _agrees(
    order: IncomingOrder, record: OrderRecord | None, people: set[Person], now: datetime
) -> bool:
    if not isinstance(order, Order):
        return False
    if record and not record.from_source and record.stamp.outranks(order.modified_at, now):
        return True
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
    return [
        *_found("analytics_not_paired", ["pairing"] if fault else [], f"{fault} {_RECONCILE}"),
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
