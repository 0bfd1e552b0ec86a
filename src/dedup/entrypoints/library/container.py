"""Wires the use cases to the adapters that a `Deduplicator` was given."""

from datetime import UTC, datetime
from typing import Any

from dependency_injector import containers
from dependency_injector.providers import Dependency, Object, Provider, ThreadSafeSingleton

from dedup.application.intake.dead_letters import DeadLetters
from dedup.application.intake.intake import Intake
from dedup.application.pipeline import Pipeline
from dedup.application.privacy.privacy import Privacy
from dedup.application.queries.status import Queries
from dedup.application.review.decisions import Review
from dedup.application.transaction import Writer
from dedup.domain.matching.matcher import Matcher
from dedup.entrypoints.settings import Settings


def _now() -> datetime:
    return datetime.now(UTC)


class Container(containers.DeclarativeContainer):
    # A typed object, since a Configuration provider gives None for a misspelt key.
    settings = Dependency(instance_of=Settings)
    store: Provider[Any] = Dependency()
    source: Provider[Any] = Object(None)
    sink: Provider[Any] = Object(None)
    clock: Provider[Any] = Object(_now)

    matcher = ThreadSafeSingleton(Matcher, settings.provided.words, settings.provided.phone_region)
    writer = ThreadSafeSingleton(Writer, store, matcher, clock, settings.provided.merge_ids)
    intake = ThreadSafeSingleton(Intake, writer, settings.provided.retries)
    pipeline = ThreadSafeSingleton(
        Pipeline, intake, source, sink, settings.provided.scan, settings.provided.upgrades
    )
    queries = ThreadSafeSingleton(Queries, writer)
    review = ThreadSafeSingleton(Review, writer)
    privacy = ThreadSafeSingleton(Privacy, intake)
    dead_letters = ThreadSafeSingleton(DeadLetters, writer)
