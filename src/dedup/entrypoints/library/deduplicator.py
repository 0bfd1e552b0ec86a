"""The library's front door. Whatever the command line can do, this can."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from datetime import datetime
from functools import cached_property
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Self, TypeAlias
from zoneinfo import ZoneInfo

import attrs

from dedup.adapters.memory.store import MemoryStore
from dedup.application.intake.arrivals import Origin
from dedup.application.intake.receipts import Receipt, receipts_for
from dedup.application.maintenance.check import Problem, check
from dedup.application.maintenance.pruning import prune_changes
from dedup.application.maintenance.rebuild import Rebuild, rebuild, record_rules
from dedup.application.maintenance.reload import Reading, Reload, read_source
from dedup.application.maintenance.sources import SourceInfo, list_sources, remove_source
from dedup.application.ports.diagnostics import Finding
from dedup.application.ports.reporting import ReturningReport
from dedup.application.ports.sink import AnalyticsSink
from dedup.application.ports.source import OrderSource
from dedup.application.ports.store import Store
from dedup.application.queries import by_id
from dedup.application.queries.changes import CustomerChange, changes_after, latest_cursor
from dedup.application.queries.contacts import contacts_of, everyones_contacts
from dedup.application.queries.evaluation import Evaluation, against_identifier, against_labels
from dedup.application.queries.explaining import why
from dedup.application.queries.households import Household, household_of
from dedup.application.queries.listing import ExportRow
from dedup.application.queries.look_up import Lookup, look_up
from dedup.application.queries.mailings import Mailing, mailings
from dedup.application.queries.orders import StoredOrder, stored_orders
from dedup.application.queries.quality import FieldQuality, profile
from dedup.application.queries.search import SearchResults
from dedup.application.queries.status import Status, VanishedOrder
from dedup.application.report.gaps import STORE_UNKNOWN, work_undone
from dedup.application.report.report import returning_report
from dedup.application.summary import Progress, Summary, silently, total_of
from dedup.domain.errors import BadInput, DedupError, NotFound, Refused
from dedup.domain.matching.accuracy import Accuracy
from dedup.domain.matching.explanations import Explanation
from dedup.domain.model.contacts import Contacts
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import SkippedPerson
from dedup.domain.model.orders import LinkKey, Order, Person
from dedup.domain.model.sources import source_named
from dedup.domain.phrases import phrase
from dedup.entrypoints.library import doctor
from dedup.entrypoints.library.arguments import NO_LIMIT, Link
from dedup.entrypoints.library.connections import (
    Location,
    open_sink,
    open_sources,
    open_store,
    require_own_files,
    urls_of_sources,
)
from dedup.entrypoints.library.container import Container, rulebook_of
from dedup.entrypoints.library.dead_letter_desk import DeadLetterDesk
from dedup.entrypoints.library.privacy_desk import PrivacyDesk
from dedup.entrypoints.library.review_desk import ReviewDesk
from dedup.entrypoints.runner.runner import Runner
from dedup.entrypoints.settings.settings import Settings

Labels: TypeAlias = str | PathLike[str] | Mapping[Link, str]


class Deduplicator:
    """Make one with `in_memory` or `connect`. It is safe to share between threads."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        source: "Location | OrderSource | None",
        analytics: "Location | AnalyticsSink | None",
        clock: Callable[[], datetime] | None,
        sources: "Mapping[str, Location | OrderSource] | None" = None,
    ) -> None:
        self.settings = settings
        rulebook = rulebook_of(settings, store)
        with ExitStack() as owned:
            owned.callback(store.close)
            self._sources = open_sources(source, sources or {}, settings, rulebook, owned)
            self._sink = open_sink(analytics, settings, owned)
            require_own_files(store, self._sink)
            self._owned = owned.pop_all()
        self._store = store
        self._parts = Container(settings, store, rulebook, self._sources, self._sink, clock)

    @cached_property
    def review(self) -> ReviewDesk:
        """The flagged customers, and operators' decisions."""
        return self._parts.review_desk()

    @cached_property
    def privacy(self) -> PrivacyDesk:
        """What is held on a person, and their erasure."""
        return self._parts.privacy_desk()

    @cached_property
    def dead_letters(self) -> DeadLetterDesk:
        """The orders that failed for good."""
        return self._parts.dead_letter_desk()

    @classmethod
    def in_memory(
        cls,
        *,
        settings: Settings | None = None,
        source: "Location | OrderSource | None" = None,
        analytics: "Location | AnalyticsSink | None" = None,
        clock: Callable[[], datetime] | None = None,
        sources: "Mapping[str, Location | OrderSource] | None" = None,
    ) -> Self:
        """Make one for tests, with the same behaviour and nothing stored."""
        return cls(MemoryStore(), settings or Settings(), source, analytics, clock, sources)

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
        sources: "Mapping[str, Location | OrderSource] | None" = None,
    ) -> Self:
        """Each database is a URL, a SQLite file or the host's Engine, else the one in `settings`.

        Nothing connects until it is needed. Without `create`, a store that is missing or has an
        older schema is refused. `sources` gives further exchange databases, by name.
        """
        settings = settings or Settings()
        source = settings.source_db if source is None else source
        analytics = settings.analytics_db if analytics is None else analytics
        sources = {**urls_of_sources(settings, sources or {}), **(sources or {})}
        return cls(open_store(db, settings, create), settings, source, analytics, clock, sources)

    def close(self) -> None:
        """Release its connections. The host's Engine stays open."""
        self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Taking orders in

    def submit(self, orders: Iterable[Order], *, source_name: str | None = None) -> None:
        """Queue orders, each in its whole current state. Once this returns, none can be lost."""
        self._parts.intake().submit(list(orders), source_named(source_name))

    def process(self, *, wait_for_retries: bool = False, progress: Progress = silently) -> Summary:
        """Work off the submitted orders, and bring analytics up to date if it was given."""
        wait = Event().wait if wait_for_retries else None
        return total_of(self._parts.pipeline().finish(polling=False, wait=wait, progress=progress))

    def take(self, orders: Iterable[Order], *, source_name: str | None = None) -> list[Receipt]:
        """Submit and process at once. Analytics is left to the runner, so it cannot delay this."""
        intake = self._parts.intake()
        intake.require_types(orders := list(orders))
        source = source_named(source_name)
        self._parts.pipeline().prepare()
        with self._parts.workspace() as workspace:
            return intake.take_at_once(workspace, orders, source)

    def receipts(self, order_ids: Iterable[str]) -> list[Receipt]:
        """Return the customer id of each person on these orders."""
        with self._store.reading() as uow:
            return receipts_for(uow, order_ids)

    def import_files(
        self,
        paths: Iterable[str | PathLike[str]],
        *,
        dry_run: bool = False,
        progress: Progress = silently,
        source_name: str | None = None,
        allow_loss: bool = False,
    ) -> Summary:
        """Take orders from files to the end. A refused file stores nothing.

        Files that would replace everyone on many stored orders are refused, unless `allow_loss`.
        A file in which nobody could be identified is stored, and `misreadings` says why.
        """
        from dedup.entrypoints.library.order_files import read_files

        files, source = [Path(path) for path in paths], source_named(source_name)
        intake = self._parts.intake()
        with self._parts.workspace() as workspace:
            orders, summary = read_files(
                files, source, self.settings, self._parts.reader(), workspace, progress
            )
            intake.refuse_second_copy(orders, source)
            if not allow_loss:
                intake.refuse_replacing(orders, source)
            if dry_run:
                summary += intake.taking(Origin(source=source)).dry_run(workspace, orders, progress)
                return summary
            pipeline = self._parts.pipeline()
            pipeline.require_pairing()
            summary += pipeline.load(workspace, orders, source, progress)
        summary += self.process(wait_for_retries=True, progress=progress)
        return summary

    def runner(self) -> Runner:
        """Make the polling runner, which also works off the inbox and the outbox."""
        parts = self._parts
        return Runner(parts.pipeline(), parts.status().backlog, parts.daily_expiry())

    # Asking

    def customer(self, customer_id: int) -> Customer | None:
        """Find a customer by id. A retired id gives its successor, and a deleted one None."""
        with self._store.reading() as uow:
            return by_id.resolve(uow, customer_id)

    def customer_for(self, order_id: str, order_person_id: str) -> Customer | None:
        with self._store.reading() as uow:
            return by_id.customer_at(uow, LinkKey(order_id, order_person_id))

    def look_up(self, person: Person) -> Lookup:
        """Find the customer whom a person would join. Nothing is stored."""
        return look_up(self._parts.reader(), person)

    def search(self, text: str, offset: int = 0, limit: int = 50) -> list[Customer]:
        """Return only the customers that `find` gives, in the same order."""
        hits = self.find(text, offset, limit, skipped=False).hits
        return [hit.customer for hit in hits if hit.customer]

    def find(
        self, text: str, offset: int = 0, limit: int = 50, *, skipped: bool = True
    ) -> SearchResults:
        """Rank and count the customers and skipped people who match every word, and say why.

        A word is a name in any form, a town, birth date or year, e-mail, phone, order or any id.
        """
        return self._parts.search().find(text, offset, limit, skipped=skipped)

    def find_skipped(
        self,
        text: str = "",
        offset: int = 0,
        limit: int = 50,
        *,
        reason: str | None = None,
        attached: bool = True,
    ) -> SearchResults:
        """Find among the skipped people only. Without words, list them all but the erased.

        With `attached=False`, those who are attached to a customer are left out too.
        """
        return self._parts.search().find_skipped(text, reason, offset, limit, attached=attached)

    def skip_reasons(self) -> dict[str, int]:
        """Count the skipped people by reason, the commonest first. The erased are left out."""
        return self._parts.search().skip_reasons()

    def orders(self, order_ids: Iterable[str]) -> dict[str, StoredOrder]:
        """Return the stored orders with their items and people. Unknown ids are left out."""
        with self._store.reading() as uow:
            return stored_orders(uow, order_ids)

    def why(self, a: Link, b: Link) -> Explanation:
        """Explain why two `(order id, order person id)` links are, or are not, one customer."""
        return why(self._parts.reader(), LinkKey(*a), LinkKey(*b))

    def export(self) -> Iterator[ExportRow]:
        """Yield a row for each person on a sold order."""
        return self._parts.listing().export()

    def customers(self) -> Iterator[Customer]:
        return self._parts.listing().customers()

    def profile(self) -> list[FieldQuality]:
        """Say how much of each field is filled and usable, by source and by month."""
        return profile(self._parts.reader())

    def household(self, customer_id: int) -> Household | None:
        """Return the customers who live with one. It is None until `process` has placed them."""
        return household_of(self._parts.reader(), customer_id)

    def household_ids(self) -> dict[int, int]:
        """Return the id of each customer's household, by the customer's id."""
        with self._store.reading(long_running=True) as uow:
            return {it.customer_id: it.household_id for it in uow.households.all()}

    def mailings(self) -> Iterator[Mailing]:
        """Yield each household, with the adult to write to."""
        return mailings(self._parts.reader())

    def contacts(self, customer_id: int) -> Contacts:
        """Return a customer's best e-mail and phone, and which of the rest are not their own."""
        return contacts_of(self._parts.reader(), customer_id)

    def customers_with_contacts(self) -> Iterator[tuple[Customer, Contacts]]:
        """Yield every customer with their `contacts`, as of one instant."""
        return everyones_contacts(self._parts.reader())

    def changes(self, after: str | None = None, limit: int = 1000) -> list[CustomerChange]:
        """List the customer ids that changed, oldest first. `after` takes an entry's `cursor`."""
        return changes_after(self._parts.reader(), after, limit)

    def latest_cursor(self) -> str:
        """Return the change feed's cursor of this moment. Take it just before an export."""
        return latest_cursor(self._parts.reader())

    def skipped(self, after: Link | None = None, limit: int = NO_LIMIT) -> list[SkippedPerson]:
        """List those who cannot be identified, in the order of their links."""
        with self._store.reading() as uow:
            return uow.skipped.page(LinkKey(*after) if after else None, limit)

    def status(self) -> Status:
        """Say what the store holds, what waits, and which part is down."""
        return self._parts.status().status()

    def vanished_orders(self, offset: int = 0, limit: int = NO_LIMIT) -> list[VanishedOrder]:
        """List the sold orders that were deleted from their source, and still count."""
        return self._parts.status().vanished(offset, limit)

    def forget_job(self, job: str) -> None:
        """Stop reporting on a job that is no longer meant to run, such as `source:old`."""
        self._parts.job_log().forget(job)

    def report(self, *, by: str | None = None) -> ReturningReport:
        """Count the returning customers in analytics, as it is now.

        `by` adds a breakdown: by "source", or by a column of the orders' data.
        """
        if self._sink is None:
            raise BadInput(
                phrase(
                    "report_needs_analytics",
                    "The report is read from an analytics database. Name it (--analytics).",
                )
            )
        now = self._parts.clock()
        try:
            if not self._store.exists():
                raise NotFound
            with self._store.reading() as uow:
                since, live = uow.state.get().expired_before, uow.orders.count_live()
            # Second, so that no order can count as delivered while it still waits.
            backlog, zone = self._parts.status().backlog(), self.time_zone()
        except DedupError:
            found = returning_report(self._sink, by, ZoneInfo(self.settings.zone or "UTC"), now)
            return attrs.evolve(found, missing=(STORE_UNKNOWN, *found.missing))
        unsent = backlog.outbox + backlog.dead_letters + backlog.discarded_orders
        found = returning_report(self._sink, by, zone, now, since, live - unsent)
        return attrs.evolve(found, missing=(*work_undone(backlog, now), *found.missing))

    def time_zone(self) -> ZoneInfo:
        """Return the zone that days and years are counted in: the settings', or the runner's."""
        if self.settings.zone:
            return ZoneInfo(self.settings.zone)
        with self._store.reading() as uow:
            return ZoneInfo(uow.state.get().time_zone)

    def evaluate(self, truth: Labels | None = None, *, by: str | None = None) -> Accuracy:
        """Score the matching against labels: a file, or the true person for each link.

        With `by="pesel"` instead, that identifier is hidden from the rules and used as the label.
        """
        return self.evaluate_in_detail(truth, by=by).accuracy

    def evaluate_in_detail(
        self, truth: Labels | None = None, *, by: str | None = None
    ) -> Evaluation:
        """Score as `evaluate` does, and list who is split or mixed."""
        from dedup.adapters.files.truth import read_truth

        if truth is None and by is not None:
            return against_identifier(self._parts.reader(), by)
        if truth is None or by is not None:
            raise BadInput("Give either labels, or `by` with an identifier's name.")
        labels = (
            truth if isinstance(truth, Mapping) else read_truth(Path(truth), self.settings.files)
        )
        return against_labels(
            self._parts.reader(), {LinkKey(*key): who for key, who in labels.items()}
        )

    # Keeping it right

    def check(self) -> list[Problem]:
        """List what is wrong in the store, or differs from the sources and analytics, if given."""
        return check(self._parts.reader(), self._parts.workspace, self._sources, self._sink)

    def reconcile(
        self, *, allow_loss: bool = False, source_name: str | None = None, adopt: bool = False
    ) -> Summary:
        """Make one full pass over the sources and analytics, and repair what differs.

        What looks like an emptied or half-restored source is held back, unless `allow_loss`.
        `source_name` leaves the other sources out; "" is the unnamed one. An analytics database
        that another store has filled is refused, unless it is to be taken over with `adopt`.
        """
        sources = self._sources_named(source_name)
        if not self._sources and self._sink is None:
            raise BadInput(
                "There is nothing to reconcile with. Give --source, --analytics or both."
            )
        return self._parts.pipeline().reconcile(sources, allow_loss=allow_loss, adopting=adopt)

    def reload(
        self,
        paths: Iterable[str | PathLike[str]] = (),
        *,
        source_name: str | None = None,
        new_key: bool = False,
        allow_loss: bool = False,
        dry_run: bool = False,
        confirm: Callable[[Summary], bool] | None = None,
        progress: Progress = silently,
    ) -> Summary:
        """Read the files, or else the sources, and believe them over what is stored.

        Ids, decisions and erasures are kept. `confirm` is asked with what would change. With
        `new_key`, all sources and files are read, and the settings' identifier key becomes the
        store's. A file of a named source may then be given as `NAME=FILE`.
        """
        from dedup.entrypoints.library.order_files import files_by_source, read_files

        parts, files = self._parts, files_by_source(paths, source_name, named=new_key)
        polled = (
            self._sources_named(None if new_key else source_name) if new_key or not files else []
        )
        if not (files or polled or (new_key and allow_loss)):
            raise BadInput("There is nothing to read. Give files, or --source.")
        pipeline, writer, read = parts.pipeline(), parts.writer(), Summary()
        if not new_key:
            pipeline.prepare()
        with parts.workspace() as workspace:
            readings = []
            for source, own in files.items():
                orders, summary = read_files(
                    own, source, self.settings, writer, workspace, progress
                )
                parts.intake().refuse_second_copy(orders, source)
                if not allow_loss:
                    parts.intake().refuse_replacing(orders, source)
                readings.append(Reading(orders, Origin(source=source)))
                read += summary
            for scanner in map(pipeline.scanners.__getitem__, polled):
                scanner.refuse_second_copy()
                readings.append(read_source(scanner, writer, workspace, progress))
            reload = Reload(writer, readings, new_key, allow_loss)
            if read.misreadings and not allow_loss:
                raise BadInput(f"{read.misreadings[0]} Nothing was reloaded.")
            if (
                confirm
                and not dry_run
                and not confirm(reload.run(workspace, progress, dry_run=True))
            ):
                return Summary()
            if not (dry_run or new_key):
                pipeline.require_pairing()
            read += reload.run(workspace, progress, dry_run=dry_run)
        if not dry_run:
            read += self.process(wait_for_retries=True, progress=progress)
        return read

    def sources(self) -> list[SourceInfo]:
        """List the systems whose orders the store holds."""
        return list_sources(self._parts.reader())

    def remove_source(
        self, name: str, *, dry_run: bool = False, progress: Progress = silently
    ) -> Summary:
        """Take a system's orders out of the store and analytics. "" is the unnamed one.

        Its erasures stay in force, under whatever name its orders come again.
        """
        if name in self._sources:
            raise Refused(
                "That source is still in the settings, and a runner would load it again. "
                "Stop the runners, and take it out of the settings first."
            )
        self._parts.pipeline().prepare()
        with self._parts.workspace() as workspace:
            summary = remove_source(
                self._parts.writer(), workspace, name, progress, dry_run=dry_run
            )
        if not dry_run:
            summary += self.process(progress=progress)
        return summary

    def copy(self, to: "Location", *, progress: Progress = silently) -> dict[str, int]:
        """Copy the whole store into an empty database, verify it, and count each table's rows."""
        from dedup.adapters.store.copying import copy_store
        from dedup.adapters.store.store import SqlStore

        if not isinstance(self._store, SqlStore):
            raise BadInput("Only a store in SQLite or PostgreSQL can be copied.")
        with closing(
            open_store(to, attrs.evolve(self.settings, upgrades="manual"), True)
        ) as target:
            return copy_store(self._store, target, progress)

    def rebuild(self, *, dry_run: bool = False, forget_identifiers: bool = False) -> Rebuild:
        """Regroup everything, keeping the ids of unchanged groups.

        Those of the store's own settings that this program was given replace the stored ones.
        `forget_identifiers` first removes every hashed number, so that the key can be replaced.
        """
        return rebuild(
            self._parts.writer(),
            self._parts.workspace,
            dry_run=dry_run,
            forget_identifiers=forget_identifiers,
        )

    def set_policy(self, rule: str, policy: str, *, dry_run: bool = False) -> Rebuild:
        """Have the store `flag`, `accept` or `suggest` one rule's merges, and rebuild it."""
        changes = Settings(rules={rule: policy}).given_rules
        return rebuild(
            self._parts.writer(), self._parts.workspace, dry_run=dry_run, new_settings=changes
        )

    def prune_changes(self, days: int) -> int:
        """Remove the change feed's entries that are over this old, and return how many went."""
        return prune_changes(self._parts.writer(), days)

    def migrate(self) -> tuple[str | None, str]:
        """Create or upgrade the store's tables. Returns the schema before and after.

        A store that has no record of its settings gets these, if they are what grouped it.
        """
        schemas = self._store.migrate()
        record_rules(self._parts.writer())
        return schemas

    def doctor(self) -> list[Finding]:
        """Test every connection and the source's mapping."""
        reader, status = self._parts.reader(), self._parts.status()
        findings = doctor.examine(self._store, reader, status, self._sources, self._sink)
        findings += doctor.examine_rules(reader)
        for name, mapping in self._parts.mappings.items():
            if not mapping.is_trusted:
                findings += doctor.examine_mapping(name, self._sources[name], reader)
        findings += doctor.examine_names(self._parts.reader(), self._sources)
        findings += doctor.examine_order_data(self._parts.reader(), self.settings.named_columns)
        return [*findings, doctor.examine_key(self._parts.reader(), self.settings.identifier_key)]

    def _sources_named(self, name: str | None) -> list[str]:
        if name is not None and name not in self._sources:
            names = ", ".join(f'"{name}"' for name in self._sources) or "none"
            raise BadInput(f"No source of that name is set. Those that are: {names}.")
        return list(self._sources) if name is None else [name]
