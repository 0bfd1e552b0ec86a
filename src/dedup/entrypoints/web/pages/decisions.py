"""The list of decisions, and their undoing."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from dedup.application.review.log import DecisionEntry
from dedup.domain.model.decisions import DecisionState
from dedup.domain.model.orders import LinkKey
from dedup.entrypoints.library.deduplicator import Deduplicator
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_decided
from dedup.entrypoints.web.page import View, redirect
from dedup.entrypoints.web.paging import Paged, PageNumber

router = APIRouter()

_MOST_PEOPLE = 500


@router.get("/decisions")
def decisions(
    view: View,
    dedup: Dedup,
    who: Who,
    q: str = "",
    by: str = "",
    state: DecisionState | Literal[""] = "",
    page: PageNumber = 1,
) -> Response:
    """`q` is what the search takes, or `#12` for a decision's number."""
    q, number, about, too_many = q.strip(), None, None, False
    if q.startswith("#") and q[1:].isdecimal():
        number = int(q[1:20])
    elif q:
        about, too_many = _links_of_people(dedup, q)
    read = partial(dedup.review.log, by=by or None, state=state or None, about=about, number=number)
    paged = Paged[DecisionEntry].read(read, page)
    record_decided(dedup, who, paged.rows)
    operators = dedup.review.operators()
    return view.render(
        "decisions", paged=paged, q=q, by=by, state=state, operators=operators, too_many=too_many
    )


@router.post("/decisions/{number}/undo")
def undo(
    dedup: Dedup, who: Who, number: int, back: Annotated[str, Form()] = "/decisions"
) -> Response:
    dedup.review.undo(number, operator=who.name)
    return redirect(back, notice="undone")


def _links_of_people(dedup: Deduplicator, words: str) -> tuple[list[LinkKey], bool]:
    """Return the links of the people whom some words find, and whether more people were found."""
    found, links = dedup.find(words, 0, _MOST_PEOPLE), list[LinkKey]()
    for hit in found.hits:
        links += hit.customer.links if hit.customer else [hit.skipped.key] if hit.skipped else []
    return links, found.total > _MOST_PEOPLE
