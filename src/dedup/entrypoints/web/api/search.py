"""The search, for operators. Its words are sent in a body, which no proxy logs."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from dedup.entrypoints.plain_data import plain
from dedup.entrypoints.web.api import bodies, replies
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_hits

router = APIRouter(prefix="/api", tags=["operators"])


class WordMatch(BaseModel):
    word: str
    field: str = Field(examples=["name", "other_name", "birth_date", "phone", "order"])
    fit: str = Field(examples=["exact", "form", "beginning", "sound", "typo"])
    value: str = Field(description="What is stored, in the form in which it is compared.")


class Contacts(BaseModel):
    best_email: str | None
    best_phone: str | None
    agencies: list[str] = Field(description="Those of the customer's that are an agency's.")
    borrowed: list[str] = Field(description="Those that reach another person.")


class SearchHit(BaseModel):
    customer: replies.Customer | None
    skipped: replies.Skipped | None
    matches: list[WordMatch]
    contacts: Contacts | None
    orders: int


class SearchResults(BaseModel):
    hits: list[SearchHit]
    customer_count: int
    skipped_count: int
    order_ids: list[str] = Field(description="The orders that the whole text names.")


@router.post("/find", response_model=SearchResults)
def find(dedup: Dedup, who: Who, body: bodies.Search) -> Any:
    """Rank and count the customers and skipped people who match every word, and say why."""
    results = dedup.find(body.text, body.offset, body.limit)
    record_hits(dedup, who, "search", results.hits)
    return plain(results)
