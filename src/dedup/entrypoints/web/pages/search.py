"""Finding people: among everyone, or among the skipped."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from dedup.application.queries.search import SearchHit, SearchResults
from dedup.domain.model.identifiers import HIDDEN
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_hits
from dedup.entrypoints.web.link_text import link_from
from dedup.entrypoints.web.page import View, redirect
from dedup.entrypoints.web.paging import PAGE_SIZE, Paged, PageNumber, PastTheEnd

router = APIRouter()

_Field = Annotated[str, Form()]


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
    addressed = not _may_be_by_secret(results)
    return view.render(
        "search", q=q, results=results, paged=paged, beside=compared, addressed=addressed
    )


@router.post("/search")
def typed(
    view: View,
    dedup: Dedup,
    who: Who,
    q: _Field = "",
    at: _Field = "/search",
    beside: _Field = "",
    reason: _Field = "",
    by: _Field = "",
    state: _Field = "",
) -> Response:
    """Take the words of any search box to the page `at`, unless they may hold a secret number.

    That is answered at once, since proxies and browsers keep a page's address.
    """
    if any(map(str.isdigit, q)) and _may_be_by_secret(dedup.find(q, 0, PAGE_SIZE)):
        return search(view, dedup, who, q, beside=beside)
    fields = {"q": q, "beside": beside, "reason": reason, "by": by, "state": state}
    return redirect(at, **{name: text for name, text in fields.items() if text})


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


def _may_be_by_secret(results: SearchResults) -> bool:
    """Say whether a hashed number found these people, or nothing did.

    A number that more than a page of people hold is an agency's.
    """
    if not results.hits:
        return not results.order_ids
    words = {match.word for hit in results.hits for match in hit.matches}
    return HIDDEN in words and results.total <= PAGE_SIZE


def _paged(results: SearchResults, page: int) -> Paged[SearchHit]:
    if page > 1 and not results.hits:
        raise PastTheEnd
    return Paged(results.hits, page, page * PAGE_SIZE < results.total)
