"""Each rule with its measured error, its sample to work through, and its policy."""

from typing import Annotated

import attrs
from fastapi import APIRouter, Form, Request, Response

from dedup.domain.matching.rules import POLICIES_OF
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.link_text import link_text
from dedup.entrypoints.web.page import View, redirect
from dedup.entrypoints.web.pages.review import Links
from dedup.entrypoints.web.pair_view import view_pair
from dedup.entrypoints.web.sitting import CurrentSitting

router = APIRouter()

Text = Annotated[str, Form()]


@router.get("/rules")
def rules(request: Request, view: View) -> Response:
    stats, age = request.app.state.rules.get()
    return view.render("rules", stats=stats, age=age, policies_of=POLICIES_OF)


@router.post("/rules/refresh")
def refresh(request: Request) -> Response:
    request.app.state.rules.refresh()
    return redirect("/rules")


@router.post("/rules/sample")
def draw(dedup: Dedup, rule: Text) -> Response:
    if not dedup.review.to_check(rule):
        dedup.review.sample(rule)
    return redirect("/review/sample", after=rule)


@router.get("/review/sample")
def sampled_case(
    request: Request, view: View, dedup: Dedup, who: Who, sitting: CurrentSitting, links: Links
) -> Response:
    """The sitting's place is the rule, and the links of the case that was open last."""
    rule, *last = sitting.after or ("",)
    waiting = {(link_text(it.a), link_text(it.b)): it for it in dedup.review.to_check(rule)}
    if not waiting:
        request.app.state.rules.refresh()
        return redirect("/rules")
    pairs = list(waiting)
    # After an undo the address names the case. A case that was passed over comes round again.
    following = pairs[pairs.index((last[0], last[1])) + 1 :] if tuple(last) in waiting else []
    pair = [*(it for it in pairs if not set(it).isdisjoint(links)), *following, *pairs][0]
    return view.render(
        "sampled",
        sitting=attrs.evolve(sitting, queue="sample").at((rule, *pair)),
        rule=rule,
        left=len(pairs),
        pair=view_pair(dedup, who, waiting[pair].a, waiting[pair].b),
        last=sitting.last_decision(dedup),
        just_saved=request.query_params.get("notice") == "saved",
    )


@router.post("/rules/preview")
def preview(view: View, dedup: Dedup, rule: Text, policy: Text) -> Response:
    effect = dedup.set_policy(rule, policy, dry_run=True)
    return view.render("policy", here="/rules", rule=rule, policy=policy, effect=effect)


@router.post("/rules/policy")
def set_policy(request: Request, dedup: Dedup, rule: Text, policy: Text) -> Response:
    dedup.set_policy(rule, policy)
    request.app.state.rules.refresh()
    return redirect("/rules")
