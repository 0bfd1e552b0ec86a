"""`dedup doctor`: tests each connection, and changes nothing."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from dedup.application.intake.source_names import is_known
from dedup.application.maintenance.reload import reload_advice
from dedup.application.ports.diagnostics import Examinable, Finding
from dedup.application.ports.source import OrderSource
from dedup.application.ports.store import Store
from dedup.application.privacy.stored_data import surplus_in
from dedup.application.queries.status import StatusQueries
from dedup.application.reader import Reader
from dedup.application.scanner.known_parts import require_known_parts
from dedup.application.scanner.plausibility import implausibility
from dedup.domain.errors import DedupError, NotFound, OutOfDate, Refused
from dedup.domain.model.sources import UNNAMED

NOT_READ = "PESEL, passport and loyalty card numbers are not read: DEDUP_IDENTIFIER_KEY is not set."
_NO_SOURCE = "No exchange database is set, so orders come from files only."
_SHORTEST_KEY = 16
_SAMPLE_ORDERS = 2_000


def examine(
    store: Store,
    reader: Reader,
    queries: StatusQueries,
    sources: Mapping[str, OrderSource],
    sink: object,
) -> list[Finding]:
    # A store that cannot be read has a finding of its own.
    with suppress(DedupError):
        for name, source in sources.items():
            require_known_parts(reader, name, source)
    return [
        *_store(store, queries),
        *(
            finding
            for name in sources or [UNNAMED]
            for finding in _edge(_section(name), sources.get(name), _NO_SOURCE)
        ),
        *_edge("analytics", sink, "No analytics database is set, so changes wait in the outbox."),
    ]


def _store(store: Store, queries: StatusQueries) -> list[Finding]:
    findings = []
    try:
        findings = store.examine()
        status = queries.status()
    except NotFound:
        absent = Finding("ok", "store", "It is not there yet. The first import or run creates it.")
        return findings or [absent]
    except DedupError as error:
        return list(dict.fromkeys([*findings, Finding("error", "store", str(error))]))
    findings.append(Finding("ok", "store", f"It holds {status.customers:,} customers."))
    if status.rebuild_due:
        findings.append(Finding("warning", "store", "Other rules grouped it. Run `dedup rebuild`."))
    return findings + [
        Finding("warning", _section(name), reload_advice(name)) for name in status.reload_due
    ]


def examine_mapping(name: str, source: OrderSource, reader: Reader) -> list[Finding]:
    """Judge a sample of a source's people."""
    # A source that cannot be read has a finding of its own.
    with suppress(DedupError):
        if complaint := implausibility(name, source, reader.matcher):
            return [Finding("error", _section(name), complaint)]
    return []


def examine_rules(reader: Reader) -> list[Finding]:
    """Name the settings in which this program differs from the store."""
    # A store that cannot be read has a finding of its own.
    with suppress(DedupError), reader.reading() as uow:
        if objection := reader.rulebook.objection(uow):
            return [Finding("error", "rules", objection.message)]
    return []


def examine_key(reader: Reader, key: str | None) -> Finding:
    """Say whether identifiers are read, and whether the key is the store's."""
    # A store that cannot be read has a finding of its own.
    with suppress(DedupError), reader.reading() as uow:
        uow.state.get()
        try:
            reader.require_the_key(uow)
        except OutOfDate as error:
            return Finding("error", "identifiers", error.message)
    if key is None:
        return Finding("warning", "identifiers", NOT_READ)
    if len(key) < _SHORTEST_KEY:
        return Finding(
            "warning",
            "identifiers",
            f"DEDUP_IDENTIFIER_KEY has under {_SHORTEST_KEY} characters. "
            "Whoever guesses it can recover every PESEL from the store.",
        )
    return Finding("ok", "identifiers", "They are read, and stored only as keyed hashes.")


def examine_names(reader: Reader, sources: Mapping[str, object]) -> list[Finding]:
    """Find the sources whose names the store would refuse."""
    findings = []
    with suppress(DedupError), reader.reading() as uow:
        for name in sources:
            try:
                is_known(uow, name)
            except Refused as error:
                findings.append(Finding("error", _section(name), error.message))
    return findings


def examine_order_data(reader: Reader, named: Collection[str]) -> list[Finding]:
    """Name the columns of the store's first orders that would not be let in today."""
    # A store that cannot be read has a finding of its own.
    with suppress(DedupError), reader.reading() as uow:
        if columns := surplus_in(uow.orders.page(None, _SAMPLE_ORDERS), named):
            advice = (
                f"Stored order data may be personal in: {', '.join(columns)}. Unless a program "
                "passes it on purpose, remove it with `dedup clean-order-data`."
            )
            return [Finding("warning", "order data", advice)]
    return []


def _section(name: str) -> str:
    return f"sources.{name}" if name else "source"


def _edge(subject: str, adapter: object, absent: str) -> list[Finding]:
    if adapter is None:
        return [Finding("warning", subject, absent)]
    # A company's own adapter need not examine itself.
    if not isinstance(adapter, Examinable):
        return []
    try:
        return adapter.examine()
    except DedupError as error:
        return [Finding("error", subject, str(error))]
