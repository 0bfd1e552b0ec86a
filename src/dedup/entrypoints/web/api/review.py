"""The operator's routes for reviewing and deciding."""

from datetime import date, datetime
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from dedup.domain.model.decisions import Action, DecisionState
from dedup.entrypoints.plain_data import plain
from dedup.entrypoints.web.api import bodies, replies
from dedup.entrypoints.web.api.operators import Limit, Offset
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_customers, record_links

router = APIRouter(prefix="/api", tags=["operators"])


class RecordGroup(BaseModel):
    links: list[replies.LinkKey]
    people: list[replies.Person]
    gender: str
    birth_date: date


class CaseCustomer(BaseModel):
    record_groups: list[RecordGroup]
    joins: list[replies.Join]
    doubts: list[replies.Join]


class Case(BaseModel):
    customers: list[CaseCustomer]
    rivals: list[CaseCustomer] = Field(description="Whom one of the records fits just as well.")
    decisions: list[replies.Decision]
    seen: str = Field(description="Send it with a decision on these customers.")


class Attachment(bodies.Detachment):
    customer_id: int


class DecidedPerson(BaseModel):
    links: list[replies.LinkKey]
    names: list[str]


class DecisionEntry(BaseModel):
    number: int
    action: Action | Literal["sort"]
    people: list[DecidedPerson]
    operator: str
    decided_at: datetime
    note: str
    state: DecisionState
    lapsed: list[str]
    undone_by: str | None
    undone_at: datetime | None
    by_erasure: bool


class Suggestion(BaseModel):
    a: replies.LinkKey
    b: replies.LinkKey
    rule: str
    reason: str
    customer_a: replies.Customer
    customer_b: replies.Customer


@router.get("/review", response_model=list[replies.Customer])
def review_queue(dedup: Dedup, who: Who, offset: Offset = 0, limit: Limit = 50) -> Any:
    """The flagged customers, most doubtful first."""
    found = dedup.review.queue(offset, limit)
    record_customers(dedup, who, "list", found)
    return plain(found)


@router.get("/review/suggestions", response_model=list[Suggestion])
def suggestions(dedup: Dedup, who: Who, offset: Offset = 0, limit: Limit = 50) -> Any:
    """The pairs of customers that may be one person, likeliest first."""
    found = dedup.review.suggestions(offset, limit)
    shown = [customer for pair in found for customer in (pair.customer_a, pair.customer_b)]
    record_customers(dedup, who, "list", shown)
    return plain(found)


@router.post("/review/case", response_model=Case)
def review_case(dedup: Dedup, who: Who, body: bodies.Links) -> Any:
    """The links' whole customers, with the `seen` for a decision on them."""
    case = dedup.review.case(*(link.key for link in body.links))
    shown = (*case.customers, *case.rivals)
    record_links(dedup, who, "view", (key for customer in shown for key in customer.links))
    return plain(case)


@router.post("/review/preview", response_model=list[CaseCustomer])
def preview_sorting(dedup: Dedup, who: Who, body: bodies.Groups) -> Any:
    """The customers that a sorting would leave. Nothing is stored."""
    outcome = dedup.review.preview(body.keys)
    record_links(dedup, who, "view", (key for customer in outcome for key in customer.links))
    return plain(outcome)


@router.post("/customers/{customer_id}/confirm")
def confirm(
    dedup: Dedup, who: Who, customer_id: int, body: bodies.Note | None = None
) -> replies.Decided:
    """Accept a customer's flagged merges."""
    note, seen = (body.note, body.seen) if body else ("", None)
    number = dedup.review.confirm(customer_id, operator=who.name, note=note, seen=seen)
    return replies.Decided(decision=number)


@router.post("/decisions/same")
def same(dedup: Dedup, who: Who, body: bodies.PairDecision) -> replies.Decided:
    """Decide that two links are one person."""
    number = dedup.review.same(
        body.a.key, body.b.key, operator=who.name, note=body.note, seen=body.seen
    )
    return replies.Decided(decision=number)


@router.post("/decisions/different")
def different(dedup: Dedup, who: Who, body: bodies.PairDecision) -> replies.Decided:
    """Decide that two links are two people."""
    number = dedup.review.different(
        body.a.key, body.b.key, operator=who.name, note=body.note, seen=body.seen
    )
    return replies.Decided(decision=number)


@router.post("/decisions/detach")
def detach(dedup: Dedup, who: Who, body: bodies.Detachment) -> replies.Decided:
    """Decide that one link is someone other than the rest of its customer."""
    number = dedup.review.detach(body.link.key, operator=who.name, note=body.note, seen=body.seen)
    return replies.Decided(decision=number)


@router.post("/decisions/attach")
def attach(dedup: Dedup, who: Who, body: Attachment) -> replies.Decided:
    """Attach a person who lacks a key field to a customer."""
    number = dedup.review.attach(
        body.link.key, body.customer_id, operator=who.name, note=body.note, seen=body.seen
    )
    return replies.Decided(decision=number)


@router.post("/decisions/unattach")
def unattach(dedup: Dedup, who: Who, body: bodies.Detachment) -> replies.Decided:
    """Decide that such a person is not the customer whom the rules attached them to."""
    number = dedup.review.unattach(body.link.key, operator=who.name, note=body.note, seen=body.seen)
    return replies.Decided(decision=number)


@router.post("/decisions/sort")
def sort(dedup: Dedup, who: Who, body: bodies.Sorting) -> replies.Decided:
    """Decide that each group of links is one person, and that no two groups are."""
    number = dedup.review.sort(body.keys, operator=who.name, note=body.note, seen=body.seen)
    return replies.Decided(decision=number)


@router.post("/decisions/{number}/undo", status_code=204)
def undo(dedup: Dedup, who: Who, number: int, only_own: bool = False) -> None:
    """Withdraw a decision. With `only_own`, a colleague's is refused."""
    dedup.review.undo(number, operator=who.name, only_own=only_own)


@router.get("/decisions", response_model=list[replies.Decision])
def decisions(dedup: Dedup, offset: Offset = 0, limit: Limit = 50) -> Any:
    """A row for each pair, newest first, lapsed and undone ones too."""
    return plain(dedup.review.decisions(offset, limit))


@router.get("/decisions/log", response_model=list[DecisionEntry])
def decision_log(
    dedup: Dedup,
    who: Who,
    offset: Offset = 0,
    limit: Limit = 50,
    by: str | None = None,
    state: DecisionState | None = None,
) -> Any:
    """An entry for each decision, newest first, with its people's names."""
    entries = dedup.review.log(offset, limit, by=by, state=state)
    record_links(
        dedup, who, "list", (person.links[0] for entry in entries for person in entry.people)
    )
    return plain(entries)
