"""The operator's routes for export, erasure and the access log."""

from datetime import date, datetime
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from dedup.application.privacy.access_log import named
from dedup.application.privacy.erasure_scope import ErasureReport, Reason
from dedup.domain.errors import BadInput
from dedup.domain.matching.ownership import Whose
from dedup.domain.model.orders import LinkKey
from dedup.domain.phrases import phrase
from dedup.domain.privacy.contacts import ContactKind
from dedup.entrypoints.plain_data import plain
from dedup.entrypoints.web.api import bodies, replies
from dedup.entrypoints.web.api.operators import Limit, Offset
from dedup.entrypoints.web.callers import Dedup, Who

router = APIRouter(prefix="/api", tags=["operators"])


class Subject(bodies.Body):
    """A customer, or the link of a skipped person."""

    customer_id: int | None = None
    link: bodies.Link | None = None

    def named(self) -> int | LinkKey:
        return _one_subject(self.customer_id, self.link.key if self.link else None)


class ExportRequest(Subject):
    include: list[str] = Field([], max_length=900, description="Ids of doubtful texts to export.")


class ErasureRequest(Subject):
    show_contacts: bool = Field(False, description="Give their values, which goes on record.")
    keep: list[str] = Field([], max_length=100, description="Contacts to leave on others' rows.")
    remove: list[str] = Field([], max_length=100, description="Contacts to take off them.")
    seen: str | None = Field(None, description="A preview's fingerprint, which must still hold.")


class ErasedContact(BaseModel):
    kind: ContactKind
    value: str | None = Field(description="Only with show_contacts.")
    goes: bool
    reason: Whose | Literal["operator"]
    records: list[replies.LinkKey] = Field(description="Others who carry it.")


class ErasedOrderData(BaseModel):
    order_id: str
    column: str
    reason: Reason


class Erasure(BaseModel):
    erased: list[replies.LinkKey]
    related: list[replies.LinkKey] = Field(description="Others with the same contacts or name.")
    contacts: list[ErasedContact]
    order_data: list[ErasedOrderData]
    fingerprint: str


class DoubtfulText(BaseModel):
    id: str
    order_id: str
    item_id: str | None
    column: str | None
    text: str


class Access(BaseModel):
    at: datetime
    operator: str
    action: str
    subject: str


@router.post("/export", response_model=replies.Dossier)
def export(dedup: Dedup, who: Who, body: ExportRequest) -> Any:
    """All of a person's records, and nobody else's data."""
    return plain(dedup.privacy.export(body.named(), operator=who.name, include=body.include))


@router.post("/export/doubtful", response_model=list[DoubtfulText])
def doubtful_texts(dedup: Dedup, who: Who, body: Subject) -> Any:
    """The order data that an export holds back, since it may be about someone else."""
    return plain(dedup.privacy.doubtful_texts(body.named(), operator=who.name))


@router.post("/erase/preview", response_model=Erasure)
def preview_erasure(dedup: Dedup, who: Who, body: ErasureRequest) -> Any:
    """What an erasure would remove."""
    report = dedup.privacy.preview_erasure(body.named(), keep=body.keep, remove=body.remove)
    if body.show_contacts:
        dedup.privacy.record("view", named(body.named()), operator=who.name)
    return _reply(report, body)


@router.post("/erase", response_model=Erasure)
def erase(dedup: Dedup, who: Who, body: ErasureRequest) -> Any:
    """Remove a person's data for good. A retired id is refused."""
    report = dedup.privacy.erase(
        body.named(), operator=who.name, keep=body.keep, remove=body.remove, seen=body.seen
    )
    return _reply(report, body)


@router.get("/access-log", response_model=list[Access])
def access_log(
    dedup: Dedup,
    offset: Offset = 0,
    limit: Limit = 50,
    customer_id: int | None = None,
    order_id: str | None = None,
    order_person_id: str = "",
    operator: str | None = None,
    action: str | None = None,
    since: date | None = None,
    until: date | None = None,
) -> Any:
    """Who viewed, searched, exported or erased whom, newest first. Both days count, in UTC."""
    link = None if order_id is None else LinkKey(order_id, order_person_id)
    person = None if customer_id is None and link is None else _one_subject(customer_id, link)
    return plain(
        dedup.privacy.access_log(
            offset, limit, person=person, operator=operator, action=action, since=since, until=until
        )
    )


def _reply(report: ErasureReport, body: ErasureRequest) -> Any:
    """Leave the contacts' values out unless they were asked for, since a script may log it."""
    reply = plain(report)
    for contact in () if body.show_contacts else reply["contacts"]:
        contact["value"] = None
    return reply


def _one_subject(customer_id: int | None, link: LinkKey | None) -> int | LinkKey:
    if link is None and customer_id is not None:
        return customer_id
    if link is not None and customer_id is None:
        return link
    raise BadInput(phrase("customer_or_link", "Give either customer_id or link."))
