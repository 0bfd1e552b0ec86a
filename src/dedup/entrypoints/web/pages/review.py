"""The queue of doubtful merges, one case at a time."""

from contextlib import suppress
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from dedup.domain.errors import BadInput, NotFound, Refused
from dedup.domain.matching.rules import RULES
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey
from dedup.domain.phrases import phrase
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_customers
from dedup.entrypoints.web.link_text import link_from, link_text
from dedup.entrypoints.web.page import View, redirect
from dedup.entrypoints.web.paging import Paged, PageNumber
from dedup.entrypoints.web.pair_view import Verdict, decide, view_pair
from dedup.entrypoints.web.sitting import MOST_LINKS, CurrentSitting

router = APIRouter()

FLAGGING = [name for name, rule in RULES.items() if rule.doubt]
Links = Annotated[list[str], Query(alias="link", default_factory=list, max_length=MOST_LINKS)]
Text = Annotated[str, Form()]


@router.get("/review")
def case(
    request: Request, view: View, dedup: Dedup, who: Who, sitting: CurrentSitting, links: Links
) -> Response:
    """Show the first case among some links. Without any, go to the next that nobody has open."""
    notice = request.query_params.get("notice")
    found = ((link, dedup.customer_for(*link_from(link))) for link in links if link)
    link = next((link for link, own in found if own and own.doubts), links[0] if links else "")
    if link:
        turn = dedup.review.open(link_from(link), operator=who.name)
    elif turn := dedup.review.open_next(_place(sitting.after), operator=who.name):
        # The address names the case, so that Back and Reload show the same person.
        link = link_text(_leading_doubt(turn.customer).a)
        return redirect(sitting.url(link=link, after=None, notice=notice))
    render = partial(view.render, last=sitting.last_decision(dedup), just_saved=notice == "saved")
    if turn is None:
        settled = dedup.review.log(0, 1, state="stands", about=[link_from(link)]) if link else []
        total = dedup.review.count()
        return render("no_case", sitting=sitting, link=link, settled=settled, total=total)
    doubt = _leading_doubt(turn.customer, link_from(link))
    pair = view_pair(dedup, who, doubt.a, doubt.b)
    return render("review", sitting=sitting.at(turn.place), turn=turn, doubt=doubt, pair=pair)


@router.post("/review")
def decide_case(
    view: View,
    dedup: Dedup,
    who: Who,
    sitting: CurrentSitting,
    verdict: Annotated[Verdict, Form()],
    a: Text,
    b: Text,
    note: Text = "",
    seen: str | None = None,
) -> Response:
    """Decide a case of either queue. A refusal shows the records as they are now, and the note."""
    keys = link_from(a), link_from(b)
    try:
        return sitting.onward(dedup, decide(dedup, who, verdict, *keys, note, seen), keys)
    except Refused as refusal:
        pair = None
        with suppress(NotFound):
            pair = view_pair(dedup, who, *keys)
        return view.render(
            "not_saved",
            409,
            here=sitting.url(),
            sitting=sitting,
            pair=pair,
            problem=refusal.message,
            note=note,
        )


@router.post("/review/undo")
def undo_case(dedup: Dedup, who: Who, sitting: CurrentSitting) -> Response:
    """Withdraw the sitting's last decision, unless it is a colleague's, and go back to its case."""
    if not sitting.made:
        raise BadInput(phrase("nothing_to_undo", "Name the decision to undo."))
    *earlier, number = sitting.made
    dedup.review.undo(number, operator=who.name, only_own=True)
    keys = dict.fromkeys(key for row in dedup.review.decision(number) for key in row.pair)
    # One link for each of the customers that it was about. Their case is found from those.
    link_of = {found.id: key for key in reversed(keys) if (found := dedup.customer_for(*key))}
    links = [link_text(key) for key in sorted(link_of.values()) or keys][:MOST_LINKS]
    return redirect(sitting.url(made=earlier, link=links, notice="undone"))


@router.get("/review/queue")
def queue(view: View, dedup: Dedup, who: Who, page: PageNumber = 1, rule: str = "") -> Response:
    paged = Paged[Customer].read(partial(dedup.review.queue, rule=rule or None), page)
    record_customers(dedup, who, "list", paged.rows)
    return view.render(
        "queue", paged=paged, rule=rule, choices=FLAGGING, leading_doubt=_leading_doubt
    )


def _place(after: tuple[str, ...]) -> list[int]:
    """Read a place from the address. One that was tampered with leads to the queue's start."""
    try:
        return list(map(int, after))
    except ValueError:
        return []


def _leading_doubt(customer: Customer, key: LinkKey | None = None) -> Join:
    """Choose the gravest of a customer's doubts, and one about `key` if there is one."""
    return max(customer.doubts, key=lambda join: (key in (join.a, join.b), RULES[join.rule].doubt))
