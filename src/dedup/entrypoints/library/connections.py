"""Turns the databases that a caller names into adapters. SQLAlchemy is loaded only if needed."""

from collections.abc import Mapping
from contextlib import ExitStack
from os import PathLike
from typing import TYPE_CHECKING, TypeAlias, cast

from dedup.adapters.exchange.layout import SourceLayout
from dedup.application.ports.sink import AnalyticsSink
from dedup.application.ports.source import OrderSource
from dedup.application.rulebook import Rulebook
from dedup.domain.errors import BadInput
from dedup.domain.model.sources import UNNAMED, source_named
from dedup.entrypoints.settings.settings import Settings

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from dedup.adapters.store.store import SqlStore

Location: TypeAlias = "str | PathLike[str] | Engine"


def open_store(db: "Location | None", settings: Settings, create: bool) -> "SqlStore":
    from dedup.adapters.store.store import SqlStore

    upgrade = create and settings.upgrades == "auto"
    return SqlStore(
        _location(db or settings.db),
        create=create,
        upgrade=upgrade,
        timeout=settings.store_timeout_seconds,
    )


def open_sources(
    unnamed: "Location | OrderSource | None",
    named: "Mapping[str, Location | OrderSource]",
    settings: Settings,
    rulebook: Rulebook,
    owned: ExitStack,
) -> dict[str, OrderSource]:
    """Open each source with its own layout. A name that the settings lack gets the default one."""
    sources = (
        {}
        if unnamed is None
        else {UNNAMED: _open_source(unnamed, settings.source, "source", settings, rulebook, owned)}
    )
    for name, given in named.items():
        layout = settings.sources.get(name) or SourceLayout()
        sources[source_named(name)] = _open_source(
            given, layout, f"sources.{name}", settings, rulebook, owned
        )
    return sources


def urls_of_sources(settings: Settings, given: Mapping[str, object]) -> dict[str, str]:
    """Return the URL of each source in the settings that the caller has not supplied."""
    urls = {name: source.url for name, source in settings.sources.items() if name not in given}
    for name in urls:
        if urls[name] is None:
            raise BadInput(
                f"The source {name} has no database. Give it a url under [sources.{name}], "
                f"or set DEDUP_SOURCES__{name.upper().replace('-', '_')}__URL."
            )
    return cast("dict[str, str]", urls)


def _open_source(
    given: "Location | OrderSource",
    layout: SourceLayout,
    section: str,
    settings: Settings,
    rulebook: Rulebook,
    owned: ExitStack,
) -> OrderSource:
    if hasattr(given, "changes_since"):
        return cast("OrderSource", given)
    from dedup.adapters.exchange.source import SqlSource

    source = SqlSource(
        _location(given),
        layout,
        setting=section,
        identifiers=lambda: rulebook.current.identifiers,
        also_copied=settings.retention.columns,
    )
    owned.callback(source.close)
    return source


def open_sink(
    given: "Location | AnalyticsSink | None", settings: Settings, owned: ExitStack
) -> AnalyticsSink | None:
    if given is None or hasattr(given, "deliver"):
        return cast("AnalyticsSink | None", given)
    from dedup.adapters.analytics.sink import SqlSink

    sink = SqlSink(_location(given), settings.analytics_schema, settings.zone)
    owned.callback(sink.close)
    return sink


def _location(given: object) -> "Location":
    """Refuse what is not a URL, a file or a synchronous Engine."""
    from sqlalchemy import Engine

    # SQLAlchemy's asyncio classes cannot be imported without greenlet, so ask the dialect.
    if getattr(getattr(given, "dialect", None), "is_async", False):
        raise BadInput(
            "dedup is synchronous, so it cannot use an AsyncEngine. Give it the database's URL, "
            "and call it in a thread: `await asyncio.to_thread(dedup.take, orders)`."
        )
    if not isinstance(given, str | PathLike | Engine):
        raise BadInput(
            "Give a database as a URL in text, a SQLite file or a SQLAlchemy Engine, "
            f"not as {type(given).__name__}."
        )
    return given


def require_own_files(store: object, sink: object) -> None:
    """Refuse a store and analytics in one SQLite file, where the writer would wait for itself."""
    files = [getattr(getattr(adapter, "database", None), "file", None) for adapter in (store, sink)]
    if files[0] and files[1] and files[0].resolve() == files[1].resolve():
        raise BadInput(
            f"The store and analytics are both {files[0]}. On SQLite, give each a file of its own."
        )
