"""Export, erasure and the access log."""

import json
from datetime import date, datetime
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Response
from pydantic import BeforeValidator

from dedup.domain.errors import BadInput, NotFound
from dedup.domain.model.orders import LinkKey
from dedup.domain.phrases import phrase
from dedup.entrypoints.plain_data import plain
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.link_text import link_from, link_text
from dedup.entrypoints.web.page import View, redirect
from dedup.entrypoints.web.paging import Paged, PageNumber

router = APIRouter()

_ACTIONS = (
    *("view", "list", "search", "lookup", "export", "erase", "expire", "lift", "undo", "discard"),
    *("clean", "sign_in", "sign_out"),
)


def _subject(customer: int | None = None, link: str = "") -> int | LinkKey:
    return link_from(link) if customer is None else customer


Subject = Annotated[int | LinkKey, Depends(_subject)]
Contacts = Annotated[list[str] | None, Form(max_length=100)]
TextIds = Annotated[list[str] | None, Form(max_length=900)]
Typed = Annotated[str, Query(max_length=500)]
# A form sends an empty text for a day that was not chosen.
Day = Annotated[date | None, BeforeValidator(lambda text: text or None)]


@router.get("/export")
def doubtful_texts(view: View, dedup: Dedup, who: Who, subject: Subject) -> Response:
    return view.render("export", texts=dedup.privacy.doubtful_texts(subject, operator=who.name))


@router.post("/export")
def export(dedup: Dedup, who: Who, subject: Subject, include: TextIds = None) -> Response:
    dossier = dedup.privacy.export(subject, operator=who.name, include=include or ())
    name = f"customer-{dossier.customer.id}" if dossier.customer else "person"
    return Response(
        json.dumps(plain(dossier), ensure_ascii=False, indent=2),
        media_type="application/json",
        headers={"Content-Disposition": f'attachment; filename="{name}.json"'},
    )


@router.get("/erase")
def preview(view: View, dedup: Dedup, who: Who, subject: Subject) -> Response:
    # The browser's Back button leads here.
    if dedup.privacy.is_erased(subject):
        return _to_outcome(subject)
    report = dedup.privacy.preview_erasure(subject)
    dossier = dedup.privacy.view(subject, operator=who.name)
    return view.render("erase", report=report, dossier=dossier)


@router.post("/erase")
def erase(
    dedup: Dedup,
    who: Who,
    subject: Subject,
    seen: Annotated[str, Form()],
    sure: Annotated[bool, Form()] = False,
    keep: Contacts = None,
    remove: Contacts = None,
) -> Response:
    if not sure:
        raise BadInput(phrase("erasure_unconfirmed", "Tick the box to confirm the erasure."))
    # A colleague may have been first, and their choice of contacts stands.
    if dedup.privacy.is_erased(subject):
        return _to_outcome(subject, notice="erased_before")
    dedup.privacy.erase(subject, operator=who.name, keep=keep or (), remove=remove or (), seen=seen)
    return _to_outcome(subject)


@router.get("/erased")
def outcome(view: View, dedup: Dedup, subject: Subject, at: datetime | None = None) -> Response:
    if report := dedup.privacy.past_erasure(subject, at):
        return view.render("erased", report=report)
    raise NotFound(phrase("not_erased", "No erasure of this person is on record."))


@router.get("/access-log")
def access_log(
    view: View,
    dedup: Dedup,
    page: PageNumber = 1,
    person: Typed = "",
    operator: Typed = "",
    action: Typed = "",
    since: Day = None,
    until: Day = None,
) -> Response:
    read = partial(
        dedup.privacy.access_log,
        person=_typed_person(person.strip()),
        operator=operator.strip() or None,
        action=action or None,
        since=since,
        until=until,
    )
    typed = {
        "person": person,
        "operator": operator,
        "action": action,
        "since": since,
        "until": until,
    }
    return view.render("access_log", paged=Paged.read(read, page), typed=typed, actions=_ACTIONS)


def _to_outcome(subject: int | LinkKey, notice: str | None = None) -> Response:
    if isinstance(subject, int):
        return redirect("/erased", customer=subject, notice=notice)
    return redirect("/erased", link=link_text(subject), notice=notice)


def _typed_person(text: str) -> int | LinkKey | None:
    """Read a customer's id, as `17` or `#17`, or a record, as `1001/P2`."""
    if (number := text.removeprefix("#")).isdecimal():
        return int(number)
    if text and "/" not in text:
        raise BadInput(
            phrase(
                "person_by_id",
                "The log names people by id. Give a customer's number, such as 17, "
                "or an order and a person on it, such as 1001/P2.",
            )
        )
    return link_from(text) if text else None
