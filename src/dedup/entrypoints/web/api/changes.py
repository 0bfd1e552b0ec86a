"""The change feed's routes. A service's token opens them, since they hold only ids."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from dedup.domain.lifecycle.feed import ChangeKind
from dedup.entrypoints.web.callers import Dedup

router = APIRouter(prefix="/api/changes", tags=["services"])


class Cursor(BaseModel):
    cursor: str = Field(description="Pass it as `after` to go on from here.")


class CustomerChange(Cursor):
    at: datetime
    kind: ChangeKind
    customer_id: int
    other_ids: list[int] = Field(description="The id that it became, or the ids split off.")


@router.get("")
def changes(
    dedup: Dedup, after: str | None = None, limit: Annotated[int, Query(ge=1, le=100_000)] = 1000
) -> list[CustomerChange]:
    """The customer ids that changed, oldest first. Status 409 means: start again from an export."""
    found = dedup.changes(after, limit)
    return [CustomerChange.model_validate(change, from_attributes=True) for change in found]


@router.get("/latest")
def latest_cursor(dedup: Dedup) -> Cursor:
    """The cursor of this moment. Take it just before an export."""
    return Cursor(cursor=dedup.latest_cursor())
