"""Finding people: among everyone, or among the skipped."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from dedup.application.queries.search import SearchHit, SearchResults
from dedup.domain.model.decisions import DecisionState
from dedup.domain.model.identifiers import HIDDEN
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_hits
from dedup.entrypoints.web.link_text import link_from
from dedup.entrypoints.web.page import View, redirect, url
from dedup.entrypoints.web.pages.decisions import decisions
from dedup.entrypoints.web.paging import PAGE_SIZE, Paged, PageNumber, PastTheEnd

router = APIRouter()

_Field = Annotated[str, Form()]
# No PESEL, passport or card has fewer.
_DIGITS_OF_A_SECRET = 4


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
    request: Request,
    view: View,
    dedup: Dedup,
    who: Who,
    q: _Field = "",
    at: _Field = "/search",
    beside: _Field = "",
    reason: _Field = "",
    by: _Field = "",
    state: Annotated[DecisionState | Literal[""], Form()] = "",
    unattached: _Field = "",
) -> Response:
    """Take the words of any search box to the page `at`, unless they may hold a secret number.

    That is answered at once, since proxies and browsers keep a page's address.
    """
    fields = {
        "beside": beside,
        "reason": reason,
        "by": by,
        "state": state,
        "unattached": unattached,
    }
    fields = {name: text for name, text in fields.items() if text}
    found = dedup.find(q, 0, PAGE_SIZE) if sum(map(str.isdigit, q)) >= _DIGITS_OF_A_SECRET else None
    if not (found and _may_be_by_secret(found)):
        return redirect(at, q=q or None, **fields)
    # The people who hold such a number are shown whole, from whichever page it was typed on.
    at = at if at in ("/skipped", "/decisions") and who.may(at) and not found.hits else "/search"
    # The browser is to keep this address for the page, so that Back does not send the form again.
    request.state.address = url(at, **fields)
    if at == "/decisions":
        return decisions(view, dedup, who, q, by, state)
    if at == "/skipped":
        return skipped(view, dedup, who, q, reason, bool(unattached))
    return search(view, dedup, who, q, beside=beside)


@router.get("/skipped")
def skipped(
    view: View,
    dedup: Dedup,
    who: Who,
    q: str = "",
    reason: str = "",
    unattached: bool = False,
    page: PageNumber = 1,
) -> Response:
    """List the skipped people, or those of them who fit some words or a reason."""
    q = q.strip()
    results = dedup.find_skipped(
        q, (page - 1) * PAGE_SIZE, PAGE_SIZE, reason=reason or None, attached=not unattached
    )
    paged = _paged(results, page)
    record_hits(dedup, who, "search" if q else "list", results.hits)
    return view.render(
        "skipped",
        q=q,
        reason=reason,
        unattached=unattached,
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
