"""The jobs that a runner or an import runs: inbox, sources, households and analytics."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime

from dedup.application.analytics.pairing import require_pairing
from dedup.application.analytics.reconciliation import adopt, refuse_anothers, repair
from dedup.application.analytics.sync import AnalyticsSync
from dedup.application.intake.arrivals import Origin
from dedup.application.intake.intake import Intake
from dedup.application.intake.order_batches import OrderBatches
from dedup.application.job_log import JobLog
from dedup.application.maintenance.rebuild import rebuild
from dedup.application.policy import RetryPolicy, ScanPolicy
from dedup.application.ports.health import ANALYTICS, INBOX, job_of
from dedup.application.ports.sink import AnalyticsSink
from dedup.application.ports.source import OrderSource
from dedup.application.ports.store import Store
from dedup.application.ports.workspace import OpenWorkspace, Workspace
from dedup.application.queries.health import job_for
from dedup.application.retries import describe
from dedup.application.scanner.reconciliation import SourceReconciliation
from dedup.application.scanner.scanner import Scanner, SourceMapping
from dedup.application.scanner.setbacks import Setbacks
from dedup.application.stages.households import update_households
from dedup.application.stages.misreadings import noticing_misreadings
from dedup.application.summary import Progress, Summary, silently, total_of
from dedup.application.transaction import Writer
from dedup.domain.errors import OutOfDate, Refused, Unavailable, WrongAddress, WrongLayout

# A retry that is further off is left to a later run.
_LONGEST_WAIT_SECONDS = 30


class Pipeline:
    def __init__(
        self,
        writer: Writer,
        outbox: Store,
        intake: Intake,
        job_log: JobLog,
        sources: Mapping[str, OrderSource],
        mappings: Mapping[str, SourceMapping],
        sink: AnalyticsSink | None,
        scan: ScanPolicy,
        retries: RetryPolicy,
        open_workspace: OpenWorkspace,
        time_zone: str | None,
    ) -> None:
        self.scan, self.job_log = scan, job_log
        self._writer, self._intake, self._sink = writer, intake, sink
        self._open_workspace = open_workspace
        self.scanners = {
            name: Scanner(
                name, source, mappings[name], writer, intake, job_log, scan, open_workspace
            )
            for name, source in sources.items()
        }
        self.sync = (
            None if sink is None else AnalyticsSync(sink, writer, outbox, retries, time_zone)
        )
        self._prepared = False

    def prepare(self) -> None:
        """Rebuild if that is due and allowed. Only once, or two releases would take turns."""
        if self._prepared:
            return
        with self._writer.reading() as uow:
            self._writer.require_the_key(uow)
            due = self._writer.rebuild_due(uow)
            if (
                self._writer.rulebook.objection(uow)
                or not self._writer.rulebook.current.upgrades_itself
            ):
                self._writer.require_rules(uow)
        if due:
            rebuild(self._writer, self._open_workspace, dry_run=False, automatic=True)
        # Before any order, so that no bare id takes a name. Its own job reports a refusal.
        for name in self.scanners:
            with suppress(Refused):
                self._intake.register(name)
        # From here on, each write checks the rules for itself.
        self._prepared = True

    def load(
        self,
        workspace: Workspace,
        batches: OrderBatches,
        source: str,
        progress: Progress = silently,
    ) -> Summary:
        """Process a file's orders, after those in the inbox, and leave them in the outbox."""
        self.prepare()
        summary, taking = (
            self._intake.do_what_is_due(source),
            self._intake.taking(Origin(source=source)),
        )
        summary += taking.take_all(workspace, batches, progress).summary
        # Now, while the workers are there.
        summary += total_of(update_households(self._writer, workspace))
        return summary

    def require_pairing(self) -> None:
        """Refuse an analytics database that holds what this store never sent."""
        if self._sink is not None:
            with self._recording_failure(ANALYTICS):
                require_pairing(self._writer, self._sink)

    def take_submitted(self) -> Iterator[Summary]:
        def work() -> Iterator[Summary]:
            self.prepare()
            yield from self._intake.work_off_inbox()

        return self.job_log.watching(INBOX, work())

    def poll(
        self, source: str, *, reconciling: bool, progress: Progress = silently
    ) -> Iterator[Summary]:
        """Poll one source. `progress` hears only of a first load."""
        scanner = self.scanners[source]

        def work() -> Iterator[Summary]:
            self.prepare()
            with scanner.in_use:
                yield from scanner.poll(progress)
                if reconciling:
                    yield SourceReconciliation(scanner, self._writer).step()

        return self.job_log.watching(job_of(source), noticing_misreadings(source, work()))

    def update_households(self) -> Iterator[Summary]:
        with self._open_workspace() as workspace:
            yield from update_households(self._writer, workspace)

    def deliver(self, progress: Progress = silently) -> Iterator[Summary]:
        if self.sync is None:
            return
        waiting = done = 0
        if progress is not silently:
            with self._writer.reading() as uow:
                waiting = uow.queues.counts().get(("outbox", "waiting"), 0)
        for summary in self.job_log.watching(ANALYTICS, self.sync.deliver_due()):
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
        """Work until nothing is due. With `wait`, which says whether to stop, also the retries.

        A source's failure is raised at the end, when the other sources have had their turn.
        """
        first = True
        with Setbacks(self.scanners if polling else ()) as setbacks:
            if polling:
                self._require_a_source(setbacks)
                self.require_fit_sink()
            while True:
                yield from self.take_submitted()
                for source in setbacks.working:
                    with setbacks.of(source):
                        yield from self.poll(source, reconciling=first, progress=progress)
                yield from self.update_households()
                yield from self.deliver(progress)
                first, due = False, self._next_due(setbacks.working) if wait else None
                seconds = (due - self._writer.clock()).total_seconds() if due else None
                if not wait or seconds is None or seconds > _LONGEST_WAIT_SECONDS:
                    return
                # Even with work due, pause: it may be claimed by another process.
                if wait(max(seconds, 0.05)):
                    return

    def require_fit_sink(self) -> None:
        """Refuse a wrong analytics database before ids are given out. An outage stops nothing."""
        if self._sink is None:
            return
        self._require_store()
        with _ignore_outage(WrongLayout, OutOfDate), self._recording_failure(ANALYTICS):
            # A missing column shows before any order is taken.
            self._sink.read(["-"])
            require_pairing(self._writer, self._sink)

    def require_fit_start(self) -> None:
        """Raise what only a person can mend. An outage is left to be waited out.

        Of several sources none is tested, since a fault in one must not hold up the others.
        """
        checks = [self.require_fit_sink, self.prepare, self._require_free_names]
        if len(self.scanners) == 1:
            checks.insert(0, lambda: self._require_a_source(Setbacks(self.scanners)))
        for check in checks:
            with _ignore_outage(WrongAddress, WrongLayout, OutOfDate):
                check()

    def reconcile(self, sources: Iterable[str], *, allow_loss: bool, adopting: bool) -> Summary:
        """Compare the store with its sources and with analytics, and repair what differs.

        Analytics is adopted first, so that new customers get no id that it already knows.
        """
        summary = Summary()
        with Setbacks(sources) as setbacks:
            self._require_a_source(setbacks)
            self._require_store()
            self.prepare()
            if self._sink is not None:
                if not adopting:
                    refuse_anothers(self._writer, self._sink)
                summary.repaired = adopt(self._writer, self._sink)
            summary += total_of(self.take_submitted())
            for source in setbacks.working:
                reconciliation = SourceReconciliation(self.scanners[source], self._writer)
                with setbacks.of(source):
                    batches = reconciliation.full_pass(allow_loss=allow_loss)
                    passing = noticing_misreadings(source, batches)
                    summary += total_of(self.job_log.watching(job_of(source), passing))
            summary += total_of(self.update_households())
            if self._sink is not None:
                summary += total_of(self.deliver())
                summary.repaired += repair(self._writer, self._sink)
                summary += total_of(self.deliver())
        return summary

    def _require_a_source(self, setbacks: Setbacks) -> None:
        """Test the sources first of all, so that a wrong one leaves no empty store behind."""
        for source in setbacks.working:
            with setbacks.of(source), self._recording_failure(job_of(source)):
                self.scanners[source].require_readable()
        if not setbacks.working:
            setbacks.raise_any()

    def _require_free_names(self) -> None:
        for source in self.scanners:
            self._intake.register(source)

    def _require_store(self) -> None:
        """Open the store before the sink, so that a wrong one leaves no new analytics tables."""
        with self._writer.reading() as uow:
            uow.state.get()

    def _next_due(self, sources: Collection[str]) -> datetime | None:
        jobs = {INBOX, *map(job_of, sources), *([ANALYTICS] if self.sync else [])}
        with self._writer.reading() as uow:
            waiting = [tally for tally in uow.queues.tallies() if tally.state == "waiting"]
        return min((kind.earliest_due for kind in waiting if job_for(kind) in jobs), default=None)

    @contextmanager
    def _recording_failure(self, job: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.job_log.failed(job, describe(error))
            raise


@contextmanager
def _ignore_outage(*lasting: type[Unavailable]) -> Iterator[None]:
    try:
        yield
    except lasting:
        raise
    except Unavailable:
        pass
