"""What the API answers. The shapes are those of the command line's `--json`."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from dedup.domain.comparison.likeness import Level
from dedup.domain.matching.rules import Verdict
from dedup.domain.model.decisions import Action


class Problem(BaseModel):
    at: str
    problem: str


class Failure(BaseModel):
    error: str = Field(examples=["bad_input", "not_found", "refused", "unavailable"])
    code: str = Field(
        description="Names the cause, whose wording may change.", examples=["no_customer"]
    )
    detail: str
    problems: list[Problem] = []


class LinkKey(BaseModel):
    order_id: str
    order_person_id: str


class Placement(BaseModel):
    order_person_id: str
    customer_id: int | None
    skip_reason: str | None


class Receipt(BaseModel):
    order_id: str
    state: Literal["processed", "waiting", "failed", "ignored"] = Field(
        description="Unless processed, the people are those of the order's last good version."
    )
    error: str | None
    people: list[Placement]


class Receipts(BaseModel):
    orders: list[Receipt]


class Resolution(BaseModel):
    customer_id: int


class Lookup(BaseModel):
    customer_id: int | None
    verdict: Verdict
    rule: str | None = Field(default=None, description="Only for operators.")
    orders: int | None = Field(default=None, description="Their live orders. Only for operators.")


class Join(BaseModel):
    a: LinkKey
    b: LinkKey
    rule: str
    reason: str


class Customer(BaseModel):
    customer_id: int
    first_name: str
    last_name: str
    gender: str
    birth_date: date
    street: str | None
    postal_code: str | None
    city: str | None
    emails: list[str]
    phones: list[str]
    lde_ids: list[str]
    links: list[LinkKey]
    needs_review: bool
    doubts: list[Join]
    rivals: list[Join]


class Evidence(BaseModel):
    field: str
    level: Level
    how: str
    left: str
    right: str


class Explanation(BaseModel):
    a: LinkKey
    b: LinkKey
    same_customer: bool
    verdict: Verdict
    rule: str
    reason: str
    evidence: list[Evidence]
    path: list[Join]
    kept_apart_by: Join | None
    condition: str


class Decided(BaseModel):
    decision: int | None = Field(description="What undo takes; null if nothing was in doubt.")


class Decision(BaseModel):
    number: int
    action: Action
    a: LinkKey
    b: LinkKey
    operator: str
    decided_at: datetime
    note: str
    lapsed: str | None
    undone_by: str | None
    undone_at: datetime | None
    kept_for: str = Field(description="Empty, unless an erasure made the decision.")
    named: list[LinkKey] | None = Field(description="The links that it was made on, if others.")


class Event(BaseModel):
    at: datetime
    kind: str
    customer_id: int
    other_ids: list[int]
    links: list[LinkKey]
    rules: list[str]


class Person(BaseModel):
    id: str
    first_name: str | None
    last_name: str | None
    gender: str | None
    birth_date: str | None
    role: str
    email: str | None
    phone: str | None
    street: str | None
    postal_code: str | None
    city: str | None
    lde_id: str | None
    # Which are held. Only an account's id is ever given.
    identifiers: dict[str, str] | None


class Item(BaseModel):
    id: str
    details: dict[str, Any]


class Booking(BaseModel):
    key: LinkKey
    person: Person
    past_emails: list[str]
    past_phones: list[str]
    skip_reason: str | None
    ordered_at: datetime | None
    total_amount: str | None
    currency: str | None
    details: dict[str, Any]
    items: list[Item]


class Dossier(BaseModel):
    # An export must be whole, even when the store comes to hold more than is listed here.
    model_config = {"extra": "allow"}

    customer: Customer | None
    bookings: list[Booking]
    retired_ids: list[int]
    history: list[Event]
    decisions: list[Decision]
    attached: list[Booking]
    queued: list[Booking]


class DeadLetter(BaseModel):
    id: int
    order_id: str
    error: str
    step: Literal["intake", "analytics"]
    from_source: bool
    attempts: int
    failed_at: datetime
    advice: str | None = Field(description="What to do instead, where a retry cannot help.")


class Skipped(BaseModel):
    key: LinkKey
    person: Person
    reason: str
    customer_id: int | None = Field(description="The customer that they are attached to.")


class JobStatus(BaseModel):
    job: str = Field(examples=["source", "source:old", "inbox", "analytics"])
    state: Literal["ok", "idle", "loading", "down", "stopped", "held_back"]
    worked_at: datetime | None
    cursor: datetime | None


class Alert(BaseModel):
    job: str
    kind: Literal["loading", "down", "stopped", "held_back"]
    since: datetime | None
    message: str


class Status(BaseModel):
    orders: int
    links: int
    skipped: int
    customers: int
    needs_review: int
    pending: int
    dead_letters: int
    inbox: int
    outbox: int
    lag_seconds: float
    cursor: datetime | None
    vanished_orders: int
    cleaned_orders: int
    capped_blocks: int
    lapsed_decisions: int
    waiting_decisions: int
    rebuild_due: bool
    reload_due: list[str]
    retrying_orders: int
    discarded_orders: int
    jobs: list[JobStatus]
    alerts: list[Alert]
    attached: int
