"""Wires the use cases to the adapters that a `Deduplicator` was given."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime

import attrs
from dependency_injector.providers import Factory, ThreadSafeSingleton

from dedup.adapters.exchange.layout import SourceLayout, mapping_of
from dedup.adapters.workspace.local import LocalWorkspace
from dedup.application.intake.intake import Intake
from dedup.application.job_log import JobLog
from dedup.application.maintenance.dead_letters import DeadLetters
from dedup.application.pipeline import Pipeline
from dedup.application.ports.health import ANALYTICS, job_of
from dedup.application.ports.sink import AnalyticsSink
from dedup.application.ports.source import HasOptionalParts, OrderSource
from dedup.application.ports.store import Store
from dedup.application.privacy.daily_expiry import DailyExpiry
from dedup.application.privacy.privacy import Privacy
from dedup.application.queries.listing import Listing
from dedup.application.queries.search import Search
from dedup.application.queries.status import StatusQueries
from dedup.application.reader import Reader
from dedup.application.review.decisions import Review
from dedup.application.review.sampling import Sampling
from dedup.application.review.turns import Turns
from dedup.application.rulebook import Rulebook
from dedup.application.scanner.scanner import SourceMapping
from dedup.application.transaction import Writer
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.sources import UNNAMED
from dedup.entrypoints.library.dead_letter_desk import DeadLetterDesk
from dedup.entrypoints.library.privacy_desk import PrivacyDesk
from dedup.entrypoints.library.review_desk import ReviewDesk
from dedup.entrypoints.settings.settings import Settings


def _now() -> datetime:
    return datetime.now(UTC)


def rulebook_of(settings: Settings, store: Store) -> Rulebook:
    """Make it first, since the sources need it too."""
    return Rulebook(store, settings.given_rules, settings.identifier_key, Matcher)


# Not a DeclarativeContainer, whose module imports FastAPI and so slows every command's start.
class Container:
    """Each attribute but `clock` is called for its part, which is made at its first use."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        rulebook: Rulebook,
        sources: Mapping[str, OrderSource],
        sink: AnalyticsSink | None,
        clock: Callable[[], datetime] | None,
    ) -> None:
        self.clock = clock = clock or _now
        once = ThreadSafeSingleton
        self.reader = once(Reader, store, rulebook, clock)
        self.writer = once(Writer, store, rulebook, clock)
        layouts = {UNNAMED: settings.source, **settings.sources}
        self.mappings = {name: _mapping(sources[name], layouts.get(name)) for name in sources}
        digests = {name: mapping.digest for name, mapping in self.mappings.items()}
        # A mapping says what is due even where its database is not given.
        written = {name: mapping_of(own) for name, own in layouts.items() if own != SourceLayout()}
        self.workspace = Factory(LocalWorkspace, settings.workers)
        self.intake = once(Intake, self.writer, settings.retries)
        self.job_log = once(JobLog, store, clock, settings.scan)
        self.pipeline = once(
            Pipeline,
            self.writer,
            store,
            self.intake,
            self.job_log,
            sources,
            self.mappings,
            sink,
            settings.scan,
            settings.retries,
            self.workspace.provider,
            settings.zone,
        )
        jobs = [*map(job_of, sources), *([] if sink is None else [ANALYTICS])]
        self.status = once(StatusQueries, self.reader, jobs, written | digests)
        self.daily_expiry = Factory(
            DailyExpiry, self.writer, settings.retention, self.status, self.job_log
        )
        self.search = once(Search, self.reader)
        self.listing = once(Listing, self.reader)

        # A decision or an erasure can be a program's first write after an upgrade.
        writer = once(attrs.evolve, self.writer, prepare=self.pipeline.provided.prepare)
        self.review_desk = once(
            ReviewDesk,
            self.reader,
            Factory(Review, writer),
            Factory(Turns, writer),
            Factory(Sampling, writer, self.workspace.provider),
        )
        self.privacy_desk = once(
            PrivacyDesk, writer, Factory(Privacy, writer), settings.named_columns
        )
        self.dead_letter_desk = once(DeadLetterDesk, Factory(DeadLetters, writer))


def _mapping(source: OrderSource, layout: SourceLayout | None) -> SourceMapping:
    layout = layout or SourceLayout()
    # A company's own adapter has no columns to get wrong.
    is_trusted = layout.trust_mapping or not isinstance(source, HasOptionalParts)
    return SourceMapping(mapping_of(layout), is_trusted)
