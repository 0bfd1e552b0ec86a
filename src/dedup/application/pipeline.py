"""The order's whole journey, step after step, for callers that wait for the end."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from threading import Lock
from typing import Literal

from dedup.application.analytics.pairing import require_pairing
from dedup.application.analytics.reconciliation import adopt, repair
from dedup.application.analytics.sync import AnalyticsSync
from dedup.application.intake.intake import Intake
from dedup.application.maintenance.rebuild import rebuild
from dedup.application.policy import RetryPolicy, ScanPolicy
from dedup.application.ports.sink import AnalyticsSink
from dedup.application.ports.source import OrderSource
from dedup.application.ports.store import Store
from dedup.application.scanner.reconciliation import SourceReconciliation
from dedup.application.scanner.scanner import Scanner
from dedup.application.summary import Progress, Summary, silently, total_of
from dedup.application.transaction import Writer
from dedup.domain.errors import OutOfDate, Unavailable, WrongAddress, WrongLayout
from dedup.domain.model.orders import IncomingOrder

# A retry that is further off is left to a later run.
_LONGEST_WAIT_SECONDS = 30


class Pipeline:
    def __init__(
        self,
        writer: Writer,
        outbox: Store,
        intake: Intake,
        source: OrderSource | None,
        sink: AnalyticsSink | None,
        scan: ScanPolicy,
        retries: RetryPolicy,
        upgrades: Literal["auto", "manual"],
    ) -> None:
        self.scan, self._writer, self._intake, self._sink = scan, writer, intake, sink
        self.scanner = None if source is None else Scanner(source, writer, intake, scan)
        self.sync = None if sink is None else AnalyticsSync(sink, writer, outbox, retries)
        self._may_rebuild, self._prepared = upgrades == "auto", False
        self._polling = Lock()

    def prepare(self) -> None:
        """Rebuild if that is due and allowed. Only once, or two releases would take turns."""
        if self._prepared:
            return
        with self._writer.reading() as uow:
            self._writer.require_the_key(uow)
            due = self._writer.rebuild_due(uow)
            if not self._may_rebuild:
                self._writer.require_rules(uow)
        if due:
            rebuild(self._writer, dry_run=False)
        # From here on, each write checks the rules for itself.
        self._prepared = True

    def load(self, orders: Sequence[IncomingOrder], progress: Progress = silently) -> Summary:
        """Process orders at once, and leave them in the outbox."""
        self.prepare()
        return self._intake.load(orders, progress)

    def require_pairing(self) -> None:
        """Refuse an analytics database that holds what this store never sent."""
        if self._sink is not None:
            require_pairing(self._writer, self._sink)

    def take_submitted(self) -> Iterator[Summary]:
        self.prepare()
        yield from self._intake.work_off_inbox()

    def poll(self, *, reconciling: bool) -> Iterator[Summary]:
        if self.scanner is not None:
            self.prepare()
            with self._polling:
                yield from self.scanner.poll()
                if reconciling:
                    yield SourceReconciliation(self.scanner, self._writer).step()

    def deliver(self, progress: Progress = silently) -> Iterator[Summary]:
        if self.sync is None:
            return
        waiting = done = 0
        if progress is not silently:
            with self._writer.reading() as uow:
                waiting = uow.queues.counts().get(("outbox", "waiting"), 0)
        for summary in self.sync.deliver_due():
            done += summary.delivered
            progress("Sending to analytics", done / max(waiting, done, 1))
            yield summary

    def finish(
        self,
        *,
        polling: bool,
        wait: Callable[[float], bool] | None,
        progress: Progress = silently,
    ) -> Iterator[Summary]:
        """Work until nothing is due. With `wait`, which says whether to stop, also the retries."""
        first = True
        while True:
            yield from self.take_submitted()
            if polling:
                yield from self.poll(reconciling=first)
            yield from self.deliver(progress)
            first, due = False, self._next_due(polling) if wait else None
            seconds = (due - self._writer.clock()).total_seconds() if due else None
            if not wait or seconds is None or seconds > _LONGEST_WAIT_SECONDS:
                return
            # Even with work due, pause: it may be claimed by another process.
            if wait(max(seconds, 0.05)):
                return

    def require_source(self) -> None:
        """First of all, so that a wrong source leaves no new, empty store behind."""
        if self.scanner is not None:
            source = self.scanner.source
            # Between them, these touch every table and privilege, even in an empty source.
            next(source.changes_since(self._writer.clock()), None)
            source.read(source.ids_after(None, 1))

    def require_fit_sink(self) -> None:
        """Before a restored store gives out ids. A sink that is merely down stops nothing."""
        if self._sink is None:
            return
        self._require_store()
        with _ignore_outage(WrongLayout, OutOfDate):
            # A missing column shows before any order is taken.
            self._sink.read(["-"])
            self.require_pairing()

    def require_fit_start(self) -> None:
        """Raise what only a person can mend. An outage is left to be waited out."""
        for check in (self.require_source, self.require_fit_sink, self.prepare):
            with _ignore_outage(WrongAddress, WrongLayout, OutOfDate):
                check()

    def reconcile(self, *, allow_loss: bool) -> Summary:
        """Ids are moved first, so that the source's news get none that analytics knows."""
        summary = Summary()
        self.require_source()
        self._require_store()
        if self._sink is not None:
            summary.repaired = adopt(self._writer, self._sink)
        summary += total_of(self.take_submitted())
        if self.scanner is not None:
            summary += SourceReconciliation(self.scanner, self._writer).full_pass(
                allow_loss=allow_loss
            )
        if self._sink is not None:
            summary += total_of(self.deliver())
            summary.repaired += repair(self._writer, self._sink)
            summary += total_of(self.deliver())
        return summary

    def _require_store(self) -> None:
        """Before the sink, so that a wrong store leaves no new analytics tables behind."""
        with self._writer.reading() as uow:
            uow.state.get()

    def _next_due(self, polling: bool) -> datetime | None:
        with self._writer.reading() as uow:
            times = [uow.queues.next_due("inbox")]
            if polling and self.scanner is not None:
                times.append(uow.queues.next_due("inbox", from_source=True))
            if self.sync is not None:
                times.append(uow.queues.next_due("outbox"))
        return min(filter(None, times), default=None)


@contextmanager
def _ignore_outage(*lasting: type[Unavailable]) -> Iterator[None]:
    try:
        yield
    except lasting:
        raise
    except Unavailable:
        pass
