"""The library's front door. Whatever the command line can do, this can."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from datetime import datetime
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Self

from dependency_injector.providers import Object

from dedup.adapters.memory.store import MemoryStore
from dedup.application.intake.receipts import Receipt, receipts_for
from dedup.application.intake.screening import require_types
from dedup.application.maintenance import check as checking
from dedup.application.maintenance.rebuild import Rebuild, rebuild
from dedup.application.ports.diagnostics import Finding
from dedup.application.ports.reporting import ReturningReport
from dedup.application.ports.sink import AnalyticsSink
from dedup.application.ports.source import OrderSource
from dedup.application.ports.store import Store
from dedup.application.queries import by_id as lookups
from dedup.application.queries.status import ExportRow, Status
from dedup.application.review import explaining
from dedup.application.review.explaining import Lookup
from dedup.application.summary import Progress, Summary, silently, total_of
from dedup.domain.errors import BadInput, Refused
from dedup.domain.matching.accuracy import Accuracy
from dedup.domain.matching.explanations import Explanation
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import SkippedPerson
from dedup.domain.model.orders import LinkKey, Order, Person
from dedup.entrypoints.library import doctor
from dedup.entrypoints.library.connections import (
    Location,
    open_sink,
    open_source,
    open_store,
    require_own_files,
)
from dedup.entrypoints.library.container import Container
from dedup.entrypoints.library.desks import NO_LIMIT, DeadLetterDesk, Link, PrivacyDesk, ReviewDesk
from dedup.entrypoints.runner.runner import Runner
from dedup.entrypoints.settings import Settings


class Deduplicator:
    """Make one with `in_memory` or `connect`. It is safe to share between threads."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        source: "Location | OrderSource | None",
        analytics: "Location | AnalyticsSink | None",
        clock: Callable[[], datetime] | None,
    ) -> None:
        self.settings = settings
        with ExitStack() as owned:
            owned.callback(store.close)
            self._source = open_source(source, settings, owned)
            self._sink = open_sink(analytics, settings, owned)
            require_own_files(store, self._sink)
            self._owned = owned.pop_all()
        self._store = store
        self._parts = Container(
            settings=Object(settings),
            store=Object(store),
            source=Object(self._source),
            sink=Object(self._sink),
        )
        if clock is not None:
            self._parts.clock.override(Object(clock))
        self.review = ReviewDesk(self._parts)
        self.privacy = PrivacyDesk(self._parts)
        self.dead_letters = DeadLetterDesk(self._parts)

    @classmethod
    def in_memory(
        cls,
        *,
        settings: Settings | None = None,
        source: "Location | OrderSource | None" = None,
        analytics: "Location | AnalyticsSink | None" = None,
        clock: Callable[[], datetime] | None = None,
    ) -> Self:
        """For tests: the same behaviour, with nothing stored."""
        return cls(MemoryStore(), settings or Settings(), source, analytics, clock)

    @classmethod
    def connect(
        cls,
        db: "Location | None" = None,
        *,
        settings: Settings | None = None,
        source: "Location | OrderSource | None" = None,
        analytics: "Location | AnalyticsSink | None" = None,
        create: bool = True,
        clock: Callable[[], datetime] | None = None,
    ) -> Self:
        """Each database is a URL, a SQLite file or the host's Engine, else the one in `settings`.

        Nothing connects until it is needed. Without `create`, a store that is missing or has an
        older schema is refused.
        """
        settings = settings or Settings()
        source = settings.source_db if source is None else source
        analytics = settings.analytics_db if analytics is None else analytics
        return cls(open_store(db, settings, create), settings, source, analytics, clock)

    def close(self) -> None:
        """Release its connections. The host's Engine stays open."""
        self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Taking orders in

    def submit(self, orders: Iterable[Order]) -> None:
        """Queue orders, each in its whole current state. Once this returns, none can be lost."""
        self._parts.intake().submit(list(orders))

    def process(self, *, wait_for_retries: bool = False, progress: Progress = silently) -> Summary:
        """Work off the submitted orders, and bring analytics up to date if it was given."""
        wait = Event().wait if wait_for_retries else None
        return total_of(self._parts.pipeline().finish(polling=False, wait=wait, progress=progress))

    def take(self, orders: Iterable[Order]) -> list[Receipt]:
        """Submit and process at once. Analytics is left to the runner, so it cannot delay this."""
        for order in (orders := list(orders)):
            require_types(order)
        pipeline = self._parts.pipeline()
        pipeline.prepare()
        pipeline.intake.load(orders)
        return self.receipts(order.id for order in orders)

    def receipts(self, order_ids: Iterable[str]) -> list[Receipt]:
        """The customer id of each person on these orders."""
        with self._store.reading() as uow:
            return receipts_for(uow, order_ids)

    def import_files(
        self,
        paths: Iterable[str | PathLike[str]],
        *,
        dry_run: bool = False,
        progress: Progress = silently,
    ) -> Summary:
        """Take orders from files to the end. A refused file stores nothing."""
        from dedup.adapters.files.orders.reader import read_orders

        paths = [Path(path) for path in paths]
        orders = read_orders(paths, self.settings.files, lambda done: progress("Reading", done))
        pipeline = self._parts.pipeline()
        if dry_run:
            return pipeline.intake.rehearse(orders)
        if pipeline.sync is not None:
            pipeline.sync.require_pairing()
        pipeline.prepare()
        summary = pipeline.intake.load(orders, progress)
        summary += self.process(wait_for_retries=True, progress=progress)
        return summary

    def runner(self) -> Runner:
        """The polling runner, which also works off the inbox and the outbox."""
        return Runner(self._parts.pipeline(), self._parts.queries().backlog)

    # Asking

    def customer(self, customer_id: int) -> Customer | None:
        """A retired id gives its successor; a deleted one gives None."""
        with self._store.reading() as uow:
            return lookups.resolve(uow, customer_id)

    def customer_for(self, order_id: str, order_person_id: str) -> Customer | None:
        with self._store.reading() as uow:
            return lookups.customer_at(uow, LinkKey(order_id, order_person_id))

    def look_up(self, person: Person) -> Lookup:
        """Is this a returning customer? Nothing is stored."""
        return explaining.look_up(self._parts.writer(), person)

    def search(self, text: str, offset: int = 0, limit: int = 50) -> list[Customer]:
        """By name, e-mail, phone, birth date, order or any id."""
        return self._parts.queries().search(text, offset, limit)

    def why(self, a: Link, b: Link) -> Explanation:
        """For any two `(order id, order person id)` links, merged or not."""
        return explaining.why(self._parts.writer(), LinkKey(*a), LinkKey(*b))

    def export(self) -> Iterator[ExportRow]:
        """A row for each person on a sold order."""
        return self._parts.queries().export()

    def customers(self) -> Iterator[Customer]:
        return self._parts.queries().customers()

    def skipped(self, after: Link | None = None, limit: int = NO_LIMIT) -> list[SkippedPerson]:
        """Those who cannot be identified, in the order of their links."""
        with self._store.reading() as uow:
            return uow.skipped.page(LinkKey(*after) if after else None, limit)

    def status(self) -> Status:
        return self._parts.queries().status()

    def report(self) -> ReturningReport:
        """Returning customers, from the analytics database."""
        report: Callable[[], ReturningReport] | None = getattr(self._sink, "report", None)
        if report is None:
            raise BadInput("The report is read from an analytics database. Name it (--analytics).")
        return report()

    def evaluate(self, truth: str | PathLike[str] | Mapping[Link, str]) -> Accuracy:
        """Score the customers against labels: a file, or the true person for each link."""
        from dedup.adapters.files.truth import read_truth

        labels = (
            truth if isinstance(truth, Mapping) else read_truth(Path(truth), self.settings.files)
        )
        return self._parts.queries().evaluate({LinkKey(*key): one for key, one in labels.items()})

    # Keeping it right

    def check(self) -> list[checking.Problem]:
        """Empty when the store is sound and agrees with the source and analytics, if given."""
        return checking.check(self._parts.writer(), self._source, self._sink)

    def reconcile(self, *, allow_loss: bool = False) -> Summary:
        """One full pass over the source and analytics, repairing what differs.

        What looks like an emptied or half-restored source is held back, unless `allow_loss`.
        """
        if self._source is None and self._sink is None:
            raise BadInput(
                "There is nothing to reconcile with. Give --source, --analytics or both."
            )
        return self._parts.pipeline().reconcile(allow_loss=allow_loss)

    def rebuild(self, *, dry_run: bool = False) -> Rebuild:
        """Regroup everything under today's rules, keeping the ids of unchanged groups."""
        return rebuild(self._parts.writer(), dry_run=dry_run)

    def migrate(self) -> tuple[str | None, str]:
        """Create or upgrade the store's tables. Returns the schema before and after."""
        migrate: Callable[[], tuple[str | None, str]] | None = getattr(self._store, "migrate", None)
        if migrate is None:
            raise Refused("A store in memory has no schema to migrate.")
        return migrate()

    def doctor(self) -> list[Finding]:
        """Test every connection and the source's mapping."""
        return doctor.examine(self._parts.queries(), self._source, self._sink)
