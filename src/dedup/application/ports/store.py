"""The product's own store. Every method takes and returns batches."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any, Final, Protocol, TypeVar

from dedup.application.ports.bulk import BulkTables
from dedup.application.ports.diagnostics import Finding
from dedup.application.ports.feed import Feed
from dedup.application.ports.keys import KeyIndex, WatchedKeys
from dedup.application.ports.privacy import AccessLog, Erasures
from dedup.application.ports.records import (
    Message,
    MessageState,
    OrderRecord,
    Placement,
    QueueName,
    StoreState,
    Tally,
)
from dedup.application.ports.review import Decisions, OpenCase, SampledMerge
from dedup.application.ports.suggestions import Suggestions
from dedup.domain.households import Membership, Traveller
from dedup.domain.lifecycle.customer_ids import RetiredId
from dedup.domain.lifecycle.history import Event
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import Identity, OrderLink, SkippedPerson
from dedup.domain.model.orders import LinkKey
from dedup.domain.model.sources import UNNAMED
from dedup.domain.search.clues import Span
from dedup.domain.search.terms import Entry

# The `limit` that leaves nothing out.
ALL: Final = 2**31 - 1

K = TypeVar("K")
V = TypeVar("V")


class Repository(Protocol[K, V]):
    def get_many(self, keys: Collection[K]) -> dict[K, V]:
        """Return those that exist."""

    def add_many(self, values: Iterable[V]) -> None:
        """Insert values whose keys are not there yet. They may come from a generator."""

    def save_many(self, values: Collection[V]) -> None:
        """Insert or replace."""

    def remove_many(self, keys: Collection[K]) -> None:
        """Remove those that exist."""

    def page(self, after: K | None, limit: int) -> list[V]:
        """Return the next values in key order; None starts at the first."""

    def all(self) -> Iterator[V]:
        """Yield everything in key order, a page in memory at a time."""

    def count(self) -> int: ...


class OnOrders(Repository[K, V], Protocol[K, V]):
    def of_orders(self, order_ids: Collection[str]) -> list[V]: ...


class Orders(Repository[str, OrderRecord], Protocol):
    def is_empty(self) -> bool: ...

    def count_live(self, prefix: str = "") -> int:
        """Count the live orders whose ids begin with the prefix."""

    def count_vanished(self) -> int: ...

    def ids_in_any_case(self, order_ids: Collection[str]) -> list[str]:
        """Return the stored ids that equal one of these but for the case of ASCII letters."""

    def refunds_among(self, order_ids: Collection[str]) -> set[str]:
        """Return those whose amount is negative."""

    def vanished_ids(self) -> list[str]:
        """Return the live orders that the source no longer has."""


class Links(OnOrders[LinkKey, OrderLink], Protocol):
    def with_identities(self, identities: Collection[Identity]) -> list[OrderLink]: ...

    def customers_of(self, identities: Collection[Identity]) -> dict[Identity, set[int]]:
        """Return the customers that have a link with each of these identities, if any."""

    def identities(self) -> Iterator[Identity]:
        """Yield each identity that a link has."""

    def move(self, customer_ids: Mapping[LinkKey, int]) -> None:
        """Change only their customer."""

    def placements(self, order_ids: Collection[str]) -> list[Placement]: ...

    def travellers(self, order_ids: Collection[str]) -> list[Traveller]: ...


class Customers(Repository[int, Customer], Protocol):
    def flagged(self, offset: int, limit: int) -> list[Customer]:
        """Return the flagged customers, the most doubtful first, then by id."""

    def flagged_places(self) -> list[tuple[int, int]]:
        """Return the urgency and the id of each flagged customer, in any order."""

    def flagged_ids(self) -> set[int]: ...

    def orders_of(self, customer_ids: Collection[int]) -> set[str]:
        """Return the orders that any of them is on."""


class Skipped(OnOrders[LinkKey, SkippedPerson], Protocol):
    def attached_to(self, customer_ids: Collection[int] | None) -> list[SkippedPerson]:
        """None stands for any customer."""

    def count_attached(self) -> int: ...

    def count_by_reason(self) -> dict[str, int]: ...


class Households(Repository[int, Membership], Protocol):
    """Each customer's place in a household."""

    def of_households(self, household_ids: Collection[int]) -> list[Membership]: ...

    def mark_due(self, customer_ids: Collection[int]) -> None:
        """Note that these customers, who may no longer exist, are to be placed anew."""

    def due(self, limit: int) -> list[int]:
        """Return the lowest of the ids that are marked."""

    def clear_due(self, customer_ids: Collection[int]) -> None: ...


class SearchIndex(Protocol):
    """Who holds each search term. It follows the customers and the skipped people by itself."""

    def holders(self, spans: Sequence[Span]) -> list[list[str]]:
        """Return the holders of the terms in each span."""

    def names_under(self, keys: Collection[str]) -> set[str]:
        """Return the stored names that have any of these among their `name_keys`."""

    def change(self, added: Collection[Entry], removed: Collection[Entry]) -> None:
        """Write the terms of customers who come and go through `BulkTables`."""

    def is_current(self) -> bool:
        """Say whether it holds exactly what the stored people call for."""

    def refill(self) -> None:
        """Index the stored people anew."""


class History(Protocol):
    def add_many(self, events: Iterable[Event]) -> None: ...

    def of_customers(self, customer_ids: Collection[int]) -> list[Event]:
        """Return the events of these ids, oldest first."""


class Queues(Protocol):
    """The inbox and the outbox. Message ids rise, are never reused, and are unique across both."""

    def add_many(self, messages: Iterable[Message], /) -> None: ...

    def enqueue_for_analytics(self, order_ids: Collection[str], now: datetime) -> None:
        """Put orders into the outbox, in place of their messages, unless claimed or discarded."""

    def update(self, message: Message) -> None: ...

    def remove_many(self, ids: Collection[int]) -> None: ...

    def get_many(self, ids: Collection[int]) -> list[Message]: ...

    def of_orders(self, queue: QueueName, order_ids: Collection[str]) -> list[Message]: ...

    def due(
        self, now: datetime, limit: int, *, from_source: bool, source: str = UNNAMED
    ) -> list[Message]:
        """Return the inbox's due messages, oldest first: the submitted ones, or a source's."""

    def with_payload(self) -> list[Message]:
        """Return every message that holds an order."""

    def dead(self, offset: int, limit: int, state: MessageState = "dead") -> list[Message]:
        """Return the messages that have failed and are now in this state, oldest first."""

    def tallies(self) -> list[Tally]: ...

    def counts(self) -> Mapping[tuple[QueueName, MessageState], int]: ...


class State(Protocol):
    def get(self) -> StoreState: ...

    def change(self, **fields: Any) -> None:
        """Give some fields new values. Only those that differ from the stored ones are written."""


class UnitOfWork(Protocol):
    @property
    def state(self) -> State: ...
    @property
    def orders(self) -> Orders: ...
    @property
    def links(self) -> Links: ...
    @property
    def skipped(self) -> Skipped: ...
    @property
    def search_index(self) -> SearchIndex: ...
    @property
    def match_keys(self) -> KeyIndex: ...
    @property
    def customers(self) -> Customers: ...
    @property
    def retired_ids(self) -> OnOrders[int, RetiredId]: ...
    @property
    def decisions(self) -> Decisions: ...
    @property
    def open_cases(self) -> Repository[str, OpenCase]: ...

    @property
    def households(self) -> Households: ...

    @property
    def samples(self) -> Repository[int, SampledMerge]: ...
    @property
    def erasures(self) -> Erasures: ...
    @property
    def suggestions(self) -> Suggestions: ...
    @property
    def history(self) -> History: ...
    @property
    def feed(self) -> Feed: ...
    @property
    def watched_keys(self) -> WatchedKeys: ...
    @property
    def access_log(self) -> AccessLog: ...
    @property
    def queues(self) -> Queues: ...
    @property
    def bulk(self) -> BulkTables: ...

    def first_load(self) -> AbstractContextManager[None]:
        """Says that the block fills empty tables, and reads them back only by primary key."""


class Claim(Protocol):
    """Outbox messages that no other worker takes while the block lasts."""

    @property
    def messages(self) -> Sequence[Message]: ...

    def finish(self, delivered: Collection[int], failed: Collection[Message]) -> None:
        """Remove the delivered messages and update the failed ones."""


class Store(Protocol):
    """A block that ends without an error commits. Any call may raise `Unavailable`."""

    def reading(self, *, long_running: bool = False) -> AbstractContextManager[UnitOfWork]:
        """Open a view of one instant."""

    def writing(self, *, long_running: bool = False) -> AbstractContextManager[UnitOfWork]:
        """Begin as the only writer. Unless `long_running`, a block that hangs loses the lock."""

    def bookkeeping(self) -> AbstractContextManager[UnitOfWork]:
        """Begin a transaction for small records, where possible beside the writer."""

    def noting(self) -> AbstractContextManager[UnitOfWork]:
        """Begin a transaction for `access_log` and `open_cases` that never waits for the writer.

        An entry in the access log is always kept, though it may be listed only once the writer is
        done. A change to the open cases may be dropped while the writer is busy.
        """

    def claiming(self, now: datetime, limit: int) -> AbstractContextManager[Claim]:
        """Claim the outbox's oldest waiting messages whose time has come."""

    def is_locked(self) -> bool:
        """Say whether a long transaction, in any process, keeps `bookkeeping` waiting."""

    def reopener(self) -> Callable[[], "Store"] | None:
        """Return what opens this store in another process, or None if only this one can."""

    def scrub(self) -> None:
        """Drop the copies of removed rows that the database lets us reach."""

    def exists(self) -> bool:
        """Say whether the store has been created, without creating it."""

    def migrate(self) -> tuple[str | None, str]:
        """Create or upgrade the tables, and return the schema's revision before and after."""

    def examine(self) -> list[Finding]:
        """Say whether the database is fit to hold a store, changing nothing."""

    def close(self) -> None: ...
