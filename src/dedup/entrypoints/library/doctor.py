"""`dedup doctor`: tests each connection, and changes nothing."""

from contextlib import suppress

from dedup.application.ports.diagnostics import Examinable, Finding
from dedup.application.queries.status import StatusQueries
from dedup.application.reader import Reader
from dedup.domain.errors import DedupError, NotFound, OutOfDate

NOT_READ = "PESEL, passport and loyalty card numbers are not read: DEDUP_IDENTIFIER_KEY is not set."
_SHORTEST_KEY = 16


def examine(queries: StatusQueries, source: object, sink: object) -> list[Finding]:
    return [
        *_store(queries),
        *_edge("source", source, "No exchange database is set, so orders come from files only."),
        *_edge("analytics", sink, "No analytics database is set, so changes wait in the outbox."),
    ]


def _store(queries: StatusQueries) -> list[Finding]:
    try:
        status = queries.status()
    except NotFound:
        return [Finding("ok", "store", "It is not there yet. The first import or run creates it.")]
    except DedupError as error:
        return [Finding("error", "store", str(error))]
    findings = [Finding("ok", "store", f"It holds {status.customers:,} customers.")]
    if status.rebuild_due:
        findings.append(Finding("warning", "store", "Other rules grouped it. Run `dedup rebuild`."))
    return findings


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
