"""The queue of possible duplicates: pairs of customers that the rules left apart."""

from functools import partial
from itertools import combinations
from typing import Annotated

import attrs
from fastapi import APIRouter, Query, Request, Response

from dedup.application.queries.suggestions import Suggestion
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_customers
from dedup.entrypoints.web.link_text import link_from, link_text
from dedup.entrypoints.web.page import View, redirect
from dedup.entrypoints.web.paging import Paged, PageNumber
from dedup.entrypoints.web.pair_view import view_pair
from dedup.entrypoints.web.sitting import MOST_LINKS, CurrentSitting

router = APIRouter()


@router.get("/review/duplicates")
def case(
    request: Request,
    view: View,
    dedup: Dedup,
    who: Who,
    sitting: CurrentSitting,
    link: Annotated[list[str], Query(default_factory=list, max_length=MOST_LINKS)],
) -> Response:
    """Show the first pair among some links. Without any, go to the next that nobody has open."""
    sitting, notice = attrs.evolve(sitting, queue="duplicates"), request.query_params.get("notice")
    keys = list(map(link_from, link))
    if keys:
        pairs = combinations(keys, 2)
        turns = (dedup.review.open_suggestion(a, b, operator=who.name) for a, b in pairs)
        turn = next(filter(None, turns), None)
    else:
        after = None
        if len(sitting.after) == 3:
            after = link_from(sitting.after[0]), link_from(sitting.after[1]), sitting.after[2]
        if turn := dedup.review.open_next_suggestion(after, operator=who.name):
            links = [link_text(turn.place.a), link_text(turn.place.b)]
            return redirect(sitting.url(link=links, after=None, notice=notice))
    render = partial(view.render, last=sitting.last_decision(dedup), just_saved=notice == "saved")
    if turn is None:
        settled = dedup.review.log(0, 1, state="stands", about=keys) if keys else []
        total = dedup.review.suggestion_count()
        return render("no_case", sitting=sitting, link=link, settled=settled, total=total)
    a, b, rule = turn.place
    sitting = sitting.at((link_text(a), link_text(b), rule))
    return render("duplicate", sitting=sitting, turn=turn, pair=view_pair(dedup, who, a, b))


@router.get("/review/duplicates/queue")
def queue(view: View, dedup: Dedup, who: Who, page: PageNumber = 1) -> Response:
    paged = Paged[Suggestion].read(dedup.review.suggestions, page)
    shown = [customer for pair in paged.rows for customer in (pair.customer_a, pair.customer_b)]
    record_customers(dedup, who, "list", shown)
    return view.render("duplicates", paged=paged)
