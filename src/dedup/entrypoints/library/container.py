"""Wires the use cases to the adapters that a `Deduplicator` was given."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import attrs
from dependency_injector import containers
from dependency_injector.providers import (
    Callable,
    Dependency,
    Factory,
    Object,
    Provider,
    ThreadSafeSingleton,
)

from dedup.adapters.workbench.bench import Bench
from dedup.application.intake.dead_letters import DeadLetters
from dedup.application.intake.intake import Intake
from dedup.application.job_log import JobLog
from dedup.application.pipeline import Pipeline
from dedup.application.ports.health import ANALYTICS, job_of
from dedup.application.privacy.daily_expiry import DailyExpiry
from dedup.application.privacy.privacy import Privacy
from dedup.application.queries.listing import Listing
from dedup.application.queries.search import Search
from dedup.application.queries.status import StatusQueries
from dedup.application.reader import Reader
from dedup.application.review.decisions import Review
from dedup.application.review.turns import Turns
from dedup.application.transaction import Writer
from dedup.domain.matching.matcher import Matcher
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.entrypoints.library.dead_letter_desk import DeadLetterDesk
from dedup.entrypoints.library.privacy_desk import PrivacyDesk
from dedup.entrypoints.library.review_desk import ReviewDesk
from dedup.entrypoints.settings import Settings


def _now() -> datetime:
    return datetime.now(UTC)


def _configured_jobs(sources: Iterable[str], sink: object) -> list[str]:
    return [*map(job_of, sources), *([] if sink is None else [ANALYTICS])]


class Container(containers.DeclarativeContainer):
    # A typed object, since a Configuration provider gives None for a misspelt key.
    settings = Dependency(instance_of=Settings)
    store: Provider[Any] = Dependency()
    sources: Provider[Any] = Dependency()
    sink: Provider[Any] = Object(None)
    clock: Provider[Any] = Object(_now)

    identifiers = ThreadSafeSingleton(
        Identifiers, settings.provided.identifiers, settings.provided.identifier_key
    )
    matcher = ThreadSafeSingleton(
        Matcher, settings.provided.words, settings.provided.phone_region, identifiers
    )
    reader = ThreadSafeSingleton(Reader, store, matcher, clock, settings.provided.incomplete)
    writer = ThreadSafeSingleton(
        Writer, store, matcher, clock, settings.provided.incomplete, settings.provided.merge_ids
    )
    bench = Factory(Bench, settings.provided.workers)
    intake = ThreadSafeSingleton(Intake, writer, settings.provided.retries)
    job_log = ThreadSafeSingleton(JobLog, store, clock, settings.provided.scan)
    pipeline = ThreadSafeSingleton(
        Pipeline,
        writer,
        store,
        intake,
        job_log,
        sources,
        sink,
        settings.provided.scan,
        settings.provided.retries,
        settings.provided.upgrades,
        bench.provider,
    )
    status = ThreadSafeSingleton(StatusQueries, reader, Callable(_configured_jobs, sources, sink))
    daily_expiry = Factory(DailyExpiry, writer, settings.provided.retention, status, job_log)
    search = ThreadSafeSingleton(Search, reader)
    listing = ThreadSafeSingleton(Listing, reader)

    # A decision or an erasure can be a program's first write after an upgrade.
    desk_writer = ThreadSafeSingleton(attrs.evolve, writer, prepare=pipeline.provided.prepare)
    review_desk = ThreadSafeSingleton(
        ReviewDesk, reader, Factory(Review, desk_writer), Factory(Turns, desk_writer)
    )
    privacy_desk = ThreadSafeSingleton(PrivacyDesk, desk_writer, Factory(Privacy, desk_writer))
    dead_letter_desk = ThreadSafeSingleton(DeadLetterDesk, Factory(DeadLetters, desk_writer))
