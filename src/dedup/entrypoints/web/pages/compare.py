"""The comparison of any two links."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from dedup.domain.errors import BadInput, Refused
from dedup.domain.phrases import phrase
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.link_text import link_from
from dedup.entrypoints.web.page import View, redirect, url
from dedup.entrypoints.web.pair_view import Verdict, decide, view_pair

router = APIRouter()

Text = Annotated[str, Form()]


@router.get("/compare")
def compare(
    view: View, dedup: Dedup, who: Who, link: Annotated[list[str], Query(default_factory=list)]
) -> Response:
    keys = list(dict.fromkeys(map(link_from, link)))
    if len(keys) == 1:
        return redirect("/search", beside=link[0])
    if len(keys) != 2:
        raise BadInput(phrase("choose_records", "Choose one or two records to compare."))
    return view.render("compare", pair=view_pair(dedup, who, *keys), problem=None, note="")


@router.post("/compare")
def decide_pair(
    view: View,
    dedup: Dedup,
    who: Who,
    verdict: Annotated[Verdict, Form()],
    a: Text,
    b: Text,
    note: Text = "",
    seen: str | None = None,
) -> Response:
    keys, here = (link_from(a), link_from(b)), url("/compare", link=[a, b])
    try:
        decide(dedup, who, verdict, *keys, note, seen)
    except Refused as refusal:
        pair = view_pair(dedup, who, *keys)
        return view.render("compare", 409, here=here, pair=pair, problem=refusal.message, note=note)
    return redirect(here, notice="decided")
