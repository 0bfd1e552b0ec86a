"""Export, erasure and the access log."""

import json
from hashlib import sha256
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response

from dedup.application.privacy.erasure_scope import ErasureReport
from dedup.domain.errors import BadInput, Refused
from dedup.domain.model.orders import LinkKey
from dedup.domain.phrases import phrase
from dedup.entrypoints.plain_data import plain
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.link_text import link_from
from dedup.entrypoints.web.page import View
from dedup.entrypoints.web.paging import Paged, PageNumber

router = APIRouter()


def _subject(customer: int | None = None, link: str = "") -> int | LinkKey:
    return link_from(link) if customer is None else customer


Subject = Annotated[int | LinkKey, Depends(_subject)]


@router.post("/export")
def export(dedup: Dedup, who: Who, subject: Subject) -> Response:
    dossier = dedup.privacy.export(subject, operator=who.name)
    name = f"customer-{dossier.customer.id}" if dossier.customer else "person"
    return Response(
        json.dumps(plain(dossier), ensure_ascii=False, indent=2),
        media_type="application/json",
        headers={"Content-Disposition": f'attachment; filename="{name}.json"'},
    )


@router.get("/erase")
def preview(view: View, dedup: Dedup, who: Who, subject: Subject) -> Response:
    report = dedup.privacy.preview_erasure(subject)
    dossier = dedup.privacy.view(subject, operator=who.name)
    return view.render("erase", report=report, dossier=dossier, seen=_fingerprint(report))


@router.post("/erase")
def erase(
    view: View,
    dedup: Dedup,
    who: Who,
    subject: Subject,
    seen: Annotated[str, Form()],
    sure: Annotated[bool, Form()] = False,
) -> Response:
    if not sure:
        raise BadInput(phrase("erasure_unconfirmed", "Tick the box to confirm the erasure."))
    if seen != _fingerprint(dedup.privacy.preview_erasure(subject)):
        raise Refused(
            phrase(
                "changed_since_preview",
                "This person's records have changed since the preview. Look again.",
            )
        )
    return view.render("erased", report=dedup.privacy.erase(subject, operator=who.name))


@router.get("/access-log")
def access_log(view: View, dedup: Dedup, page: PageNumber = 1) -> Response:
    return view.render("access_log", paged=Paged.read(dedup.privacy.access_log, page))


def _fingerprint(report: ErasureReport) -> str:
    """A customer can gain a link and keep their id."""
    return sha256(json.dumps(report.erased).encode()).hexdigest()
