"""`dedup doctor`: tests each connection, and changes nothing."""

from dedup.application.ports.diagnostics import Examinable, Finding
from dedup.application.queries.status import StatusQueries
from dedup.domain.errors import DedupError, NotFound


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
