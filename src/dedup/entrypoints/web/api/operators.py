"""The operator's routes. Whatever may hold a name is sent in a body, which no proxy logs."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel

from dedup.entrypoints.plain_data import plain
from dedup.entrypoints.web.api import bodies, replies
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_customers, record_links

router = APIRouter(prefix="/api", tags=["operators"])

Offset = Annotated[int, Query(ge=0, le=10**9)]
Limit = Annotated[int, Query(ge=1, le=500)]
AfterId = Annotated[str, Query(pattern=r"^[^\x00]*$")]


class VanishedOrder(BaseModel):
    order_id: str
    source: str | None
    modified_at: datetime | None


@router.get("/status", response_model=replies.Status)
def status(dedup: Dedup) -> Any:
    """Counts, queues and lag."""
    return plain(dedup.status())


@router.get("/customers/{customer_id}", response_model=replies.Customer)
def customer(dedup: Dedup, who: Who, customer_id: int) -> Any:
    """A retired id gives its successor."""
    return plain(dedup.privacy.view(customer_id, operator=who.name).customer)


@router.post("/search", response_model=list[replies.Customer])
def search(dedup: Dedup, who: Who, body: bodies.Search) -> Any:
    """By name, e-mail, phone, birth date, order or any id."""
    found = dedup.search(body.text, body.offset, body.limit)
    record_customers(dedup, who, "search", found)
    return plain(found)


@router.post("/why", response_model=replies.Explanation)
def why(dedup: Dedup, who: Who, body: bodies.Pair) -> Any:
    """Why any two links are, or are not, one customer."""
    explanation = dedup.why(body.a.key, body.b.key)
    record_links(dedup, who, "view", [body.a.key, body.b.key])
    return plain(explanation)


@router.get("/dead-letters", response_model=list[replies.DeadLetter])
def dead_letters(
    dedup: Dedup,
    offset: Offset = 0,
    limit: Limit = 50,
    state: Literal["dead", "retrying", "discarded"] = "dead",
) -> Any:
    """The orders that failed, with the cause."""
    desk = dedup.dead_letters
    listed = {"dead": desk.list, "retrying": desk.retrying, "discarded": desk.discarded}[state]
    return plain(listed(offset, limit))


@router.get("/vanished-orders", response_model=list[VanishedOrder])
def vanished_orders(dedup: Dedup, offset: Offset = 0, limit: Limit = 50) -> Any:
    """The sold orders that were deleted from their source, and still count."""
    return plain(dedup.vanished_orders(offset, limit))


@router.post("/dead-letters/{letter}/retry", status_code=204)
def retry(dedup: Dedup, letter: int) -> None:
    """Queue it again, unless it has `advice`."""
    dedup.dead_letters.retry([letter])


@router.post("/dead-letters/{letter}/discard", status_code=204)
def discard(dedup: Dedup, who: Who, letter: int) -> None:
    """Give this version of the order up."""
    dedup.dead_letters.discard([letter])
    dedup.privacy.record("discard", f"dead letter {letter}", operator=who.name)


@router.get("/skipped", response_model=list[replies.Skipped])
def skipped(
    dedup: Dedup,
    who: Who,
    after_order_id: AfterId = "",
    after_order_person_id: AfterId = "",
    limit: Limit = 50,
) -> Any:
    """Those who cannot be identified, in the order of their links."""
    found = dedup.skipped((after_order_id, after_order_person_id), limit)
    record_links(dedup, who, "list", (skipped.key for skipped in found))
    return plain(found)
