"""What the store keeps besides links and customers."""

from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal, NamedTuple, TypeAlias

import attrs

from dedup.application.ports.health import JobRecord, SourceState
from dedup.domain.lifecycle.versions import Stamp
from dedup.domain.model.orders import Item, Order
from dedup.domain.model.sources import UNNAMED

QueueName: TypeAlias = Literal["inbox", "outbox"]
MessageState: TypeAlias = Literal["waiting", "dead", "discarded", "ignored"]


class Sale(NamedTuple):
    """An order's last sold state, without its people."""

    # The orderer; with none, the payer; with neither, the first person.
    lead_id: str | None
    ordered_at: datetime | None
    total_amount: Decimal | None
    currency: str | None
    details: Mapping[str, Any]
    items: tuple[Item, ...]


class OrderRecord(NamedTuple):
    id: str
    status: str
    modified_at: datetime | None
    # Of the last sold state, people included; 0 makes the next arrival be read in full.
    digest: int
    # The store's version when this was written.
    revision: int
    from_source: bool
    vanished: bool
    # None unless the order is live.
    sale: Sale | None
    # Only where a version was dated in the future: see `Stamp`.
    last_believed: datetime | None = None
    overruled: datetime | None = None

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.modified_at, self.last_believed, self.overruled)

    @property
    def is_refund(self) -> bool:
        return bool(self.sale and self.sale.total_amount and self.sale.total_amount < 0)


class Placement(NamedTuple):
    """The little of a link that analytics and exports need."""

    order_id: str
    order_person_id: str
    role: str
    customer_id: int


@attrs.frozen(weakref_slot=False)
class Message:
    """An order that waits to be taken in (inbox), or to be sent to analytics (outbox)."""

    order_id: str
    queue: QueueName
    due_at: datetime
    # Only in the inbox, and not for an order that can be read from the source again.
    order: Order | None = None
    from_source: bool = False
    modified_at: datetime | None = None
    # Recognises the same bad version when a poll brings it again, or it is queued for analytics.
    digest: int = 0
    state: MessageState = "waiting"
    attempts: int = 0
    error: str | None = None
    # Given by the queue.
    id: int = 0
    # In the inbox, the system that the order came from.
    source: str = UNNAMED
    # When the last attempt failed. Only then is `due_at` waited for.
    failed_at: datetime | None = None

    def is_due(self, now: datetime) -> bool:
        """Say whether its time has come. A delay that a fast clock set is not kept."""
        return self.failed_at is None or self.failed_at > now or self.due_at <= now

    @property
    def attempt(self) -> tuple[int, int, str]:
        """Changes whenever a worker has dealt with the message."""
        return self.id, self.attempts, self.state


class Tally(NamedTuple):
    """How many messages of one kind the queues hold."""

    queue: QueueName
    state: MessageState
    from_source: bool
    source: str
    messages: int
    # Those of them that have failed before.
    failed: int
    earliest_due: datetime


@attrs.frozen
class Access:
    """Who viewed, exported or erased whom. The subject is named by id."""

    at: datetime
    operator: str
    action: str
    subject: str


@attrs.frozen
class StoreState:
    store_id: str = ""
    # The fingerprint of the rules that grouped the links.
    rules: str = ""
    # The settings that decide groups and ids, by name. Empty in a store from an earlier release.
    settings: Mapping[str, Any] = attrs.field(factory=dict)
    # For each source that was removed, the sources that had orders at the time.
    removed_sources: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict)
    # Rises with every change, and is the version that analytics receives.
    version: int = 0
    last_customer_id: int = 0
    last_decision: int = 0
    sink_id: str | None = None
    # Written before each delivery, so a sink that is past them has seen a later store.
    offered_version: int = 0
    offered_customer_id: int = 0
    capped_blocks: int = 0
    cleaned_orders: int = 0
    # Recognises the key that identifiers were hashed with; None until the first is stored.
    key_check: str | None = None
    # The cursor of the last entry that was removed from the change feed.
    feed_pruned_to: str | None = None
    # Every source that has been named, and the unnamed one once it has been read.
    sources: Mapping[str, SourceState] = attrs.field(factory=dict)
    # Written only in `Store.bookkeeping`.
    jobs: Mapping[str, JobRecord] = attrs.field(factory=dict)
    # The earliest birth date that was in the future when its person was skipped.
    next_birth: date | None = None
    # Until when each console session that was signed out of would have lasted.
    ended_sessions: Mapping[str, datetime] = attrs.field(factory=dict)
    # When a runner last finished erasing the people who had expired.
    expired_at: datetime | None = None
    # People whose last order was before this day have been erased.
    expired_before: date | None = None
    # The zone in which an order's day is read for analytics, as its sender last gave it.
    time_zone: str = "UTC"
    # Until an order is discarded at the analytics step, no delivery need look for one.
    has_discarded_deliveries: bool = False

    def source(self, name: str) -> SourceState:
        return self.sources.get(name) or SourceState()
