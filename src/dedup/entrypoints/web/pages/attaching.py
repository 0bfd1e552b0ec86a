"""Attaches a skipped person to a customer by hand, or takes a wrong attachment away."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.link_text import link_from
from dedup.entrypoints.web.page import redirect

router = APIRouter()

Text = Annotated[str, Form()]


@router.post("/skipped/attach")
def attach(
    dedup: Dedup, who: Who, link: Text, seen: Text, customer_id: Annotated[int, Form()]
) -> Response:
    dedup.review.attach(link_from(link), customer_id, operator=who.name, seen=seen)
    return redirect(f"/customers/{customer_id}", notice="attached")


@router.post("/skipped/unattach")
def unattach(dedup: Dedup, who: Who, link: Text, seen: Text) -> Response:
    dedup.review.unattach(link_from(link), operator=who.name, seen=seen)
    return redirect("/skipped", notice="unattached")
