"""The overview with the lists that it leads to."""

from fastapi import APIRouter, Response

from dedup.application.queries.health import part_of
from dedup.entrypoints.web.callers import Dedup
from dedup.entrypoints.web.page import View
from dedup.entrypoints.web.paging import Paged, PageNumber

router = APIRouter()

_LATE_SECONDS = 60


@router.get("/")
def overview(view: View, dedup: Dedup) -> Response:
    status, has_analytics = dedup.status(), dedup.settings.analytics_db is not None
    # With no analytics database, the outbox is meant to wait.
    late = status.lag_seconds > _LATE_SECONDS and (has_analytics or status.inbox > 0)
    attention = [
        ("rebuild", status.rebuild_due, None),
        ("late", status.pending if late else 0, None),
        ("dead_letters", status.dead_letters, "/dead-letters"),
        ("retrying", status.retrying_orders, "/dead-letters/retrying"),
        ("review", status.needs_review, "/review"),
        ("duplicates", dedup.review.suggestion_count(), "/review/duplicates"),
        ("lapsed", status.lapsed_decisions, "/decisions?state=lapsed"),
        ("vanished", status.vanished_orders, "/vanished"),
        ("skipped", status.skipped, "/skipped"),
    ]
    return view.render(
        "overview",
        status=status,
        has_analytics=has_analytics,
        attention=[(name, count, path) for name, count, path in attention if count],
        parts_of={job.job: part_of(job.job) for job in status.jobs},
    )


@router.get("/vanished")
def vanished(view: View, dedup: Dedup, page: PageNumber = 1) -> Response:
    return view.render("vanished", paged=Paged.read(dedup.vanished_orders, page))


@router.get("/dead-letters/retrying")
def retrying(view: View, dedup: Dedup, page: PageNumber = 1) -> Response:
    paged = Paged.read(dedup.dead_letters.retrying, page)
    return view.render("failed_orders", paged=paged, discarded=False)


@router.get("/dead-letters/discarded")
def discarded(view: View, dedup: Dedup, page: PageNumber = 1) -> Response:
    paged = Paged.read(dedup.dead_letters.discarded, page)
    return view.render("failed_orders", paged=paged, discarded=True)
