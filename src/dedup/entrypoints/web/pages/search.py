"""Finding people: among everyone, or among the skipped."""

from fastapi import APIRouter, Response

from dedup.application.queries.search import SearchHit, SearchResults
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_hits
from dedup.entrypoints.web.link_text import link_from
from dedup.entrypoints.web.page import View
from dedup.entrypoints.web.paging import PAGE_SIZE, Paged, PageNumber, PastTheEnd

router = APIRouter()


@router.get("/search")
def search(
    view: View, dedup: Dedup, who: Who, q: str = "", page: PageNumber = 1, beside: str = ""
) -> Response:
    """List the best fits. With `beside`, each customer can be compared with that link."""
    q = q.strip()
    results = dedup.find(q, (page - 1) * PAGE_SIZE, PAGE_SIZE)
    paged = _paged(results, page)
    if q:
        record_hits(dedup, who, "search", results.hits)
    compared = link_from(beside) if beside else None
    return view.render("search", q=q, results=results, paged=paged, beside=compared)


@router.get("/skipped")
def skipped(
    view: View, dedup: Dedup, who: Who, q: str = "", reason: str = "", page: PageNumber = 1
) -> Response:
    """List the skipped people, or those of them who fit some words or a reason."""
    q = q.strip()
    results = dedup.find_skipped(q, (page - 1) * PAGE_SIZE, PAGE_SIZE, reason=reason or None)
    paged = _paged(results, page)
    record_hits(dedup, who, "search" if q else "list", results.hits)
    return view.render(
        "skipped",
        q=q,
        reason=reason,
        reasons=dedup.skip_reasons(),
        results=results,
        paged=paged,
    )


def _paged(results: SearchResults, page: int) -> Paged[SearchHit]:
    if page > 1 and not results.hits:
        raise PastTheEnd
    return Paged(results.hits, page, page * PAGE_SIZE < results.total)
