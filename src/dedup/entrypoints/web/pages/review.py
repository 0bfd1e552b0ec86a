"""The review queue, the comparison of any two links, and the decisions made on them."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Response

from dedup.domain.errors import BadInput
from dedup.domain.matching.rules import RULES
from dedup.domain.model.customers import Customer
from dedup.domain.model.orders import LinkKey
from dedup.domain.phrases import phrase
from dedup.entrypoints.library.deduplicator import Deduplicator
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_customers
from dedup.entrypoints.web.link_text import link_from, link_text
from dedup.entrypoints.web.logins import Caller
from dedup.entrypoints.web.page import View, redirect
from dedup.entrypoints.web.paging import Paged, PageNumber
from dedup.entrypoints.web.side_by_side import rows_of

router = APIRouter()

Text = Annotated[str, Form()]
Position = Annotated[int, Query(ge=0, le=10**9)]
# The decisions of this sitting, oldest first. They ride in the address, so each tab has its own.
Made = Annotated[list[int], Query(default_factory=list, max_length=20)]


@router.get("/review")
def case(
    view: View, dedup: Dedup, who: Who, made: Made, at: Position = 0, link: str = ""
) -> Response:
    """The case at a place in the queue, or that of a link whose decision was just undone."""
    total = dedup.review.count()
    at = at if at < total else 0
    pinned = dedup.customer_for(*link_from(link)) if link else None
    pinned = pinned if pinned and pinned.needs_review else None
    customer = pinned or next(iter(dedup.review.queue(at, 1)), None)
    last = [one for one in dedup.review.decision(made[-1]) if not one.lapsed] if made else []
    values = {"total": total, "at": at, "made": made, "last": last[0] if last else None}
    if customer is None:
        return view.render("review", customer=None, **values)
    wanted = link_from(link)
    doubt = max(customer.doubts, key=lambda one: (wanted == one.a, RULES[one.rule].doubt))
    return view.render(
        "review",
        customer=customer,
        doubt=doubt,
        pinned=pinned is not None,
        **values,
        **_comparison(dedup, who, doubt.a, doubt.b),
    )


@router.post("/review")
def decide_case(
    dedup: Dedup,
    who: Who,
    made: Made,
    verdict: Annotated[Literal["same", "different"], Form()],
    a: Text,
    b: Text,
    note: Text = "",
    at: Position = 0,
) -> Response:
    number = _decide(dedup, who, verdict, a, b, note)
    return redirect("/review", at=at, made=[*made[-9:], number])


@router.post("/review/undo")
def undo_case(dedup: Dedup, who: Who, made: Made, at: Position = 0) -> Response:
    if not made:
        raise BadInput(phrase("nothing_to_undo", "Name the decision to undo."))
    dedup.review.undo(made[-1], operator=who.name)
    link = link_text(dedup.review.decision(made[-1])[0].a)
    return redirect("/review", at=at, made=made[:-1], link=link, notice="undone")


@router.get("/review/queue")
def queue(view: View, dedup: Dedup, who: Who, page: PageNumber = 1) -> Response:
    paged = Paged[Customer].read(dedup.review.queue, page)
    record_customers(dedup, who, "list", paged.rows)
    return view.render("queue", paged=paged)


@router.get("/compare")
def compare(
    view: View, dedup: Dedup, who: Who, link: Annotated[list[str], Query(default_factory=list)]
) -> Response:
    keys = list(dict.fromkeys(map(link_from, link)))
    if len(keys) == 1:
        return redirect("/search", beside=link[0])
    if len(keys) != 2:
        raise BadInput(phrase("choose_records", "Choose one or two records to compare."))
    return view.render("compare", **_comparison(dedup, who, *keys))


@router.post("/compare")
def decide_pair(
    dedup: Dedup,
    who: Who,
    verdict: Annotated[Literal["same", "different"], Form()],
    a: Text,
    b: Text,
    note: Text = "",
) -> Response:
    _decide(dedup, who, verdict, a, b, note)
    return redirect("/compare", link=[a, b], notice="decided")


@router.get("/decisions")
def decisions(view: View, dedup: Dedup, page: PageNumber = 1) -> Response:
    return view.render("decisions", paged=Paged.read(dedup.review.decisions, page))


@router.post("/decisions/{number}/undo")
def undo(dedup: Dedup, who: Who, number: int, back: Text = "/decisions") -> Response:
    dedup.review.undo(number, operator=who.name)
    return redirect(back, notice="undone")


def _decide(dedup: Deduplicator, who: Caller, verdict: str, a: str, b: str, note: str) -> int:
    decide = dedup.review.same if verdict == "same" else dedup.review.different
    return decide(link_from(a), link_from(b), operator=who.name, note=note.strip())


def _comparison(dedup: Deduplicator, who: Caller, a: LinkKey, b: LinkKey) -> dict[str, Any]:
    explanation = dedup.why(a, b)
    first = second = dedup.privacy.view(a, operator=who.name)
    if all(one.key != b for one in first.bookings):
        second = dedup.privacy.view(b, operator=who.name)
    bookings = {one.key: one for one in (*first.bookings, *second.bookings)}
    standing = [one for one in first.decisions if {*one.pair} == {a, b} and not one.lapsed]
    return {
        "why": explanation,
        "sides": [(bookings[a], first.customer), (bookings[b], second.customer)],
        "rows": rows_of(explanation, bookings[a], bookings[b]),
        "others": [one for key, one in bookings.items() if key not in (a, b)],
        "standing": standing[0] if standing else None,
    }
