"""Sorting whole customers into people: choose, see the outcome, and save it as one decision."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import Annotated, Any, NamedTuple, Self

import attrs
from fastapi import APIRouter, Form, Query, Request, Response

from dedup.application.review import refusals
from dedup.application.review.cases import Case, CaseCustomer, RecordGroup
from dedup.domain.errors import BadInput, Refused
from dedup.domain.model.orders import LinkKey
from dedup.domain.phrases import Phrase
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_links
from dedup.entrypoints.web.link_text import link_from, link_text
from dedup.entrypoints.web.page import View, redirect, url
from dedup.entrypoints.web.pair_view import people_of
from dedup.entrypoints.web.sitting import CurrentSitting

router = APIRouter()

_MOST_CHOICES = 8
# The choices ride in the address, which servers and proxies limit to about 8 kB.
_MOST_SINGLE_RECORDS = 200


class RecordLine(NamedTuple):
    """Records that move together, their customer's letter now, and the letter chosen for them."""

    records: RecordGroup
    now: str
    chosen: str


@attrs.frozen
class Sheet:
    """A case as lines to sort. A line's choice is named `p0`, `p1` and so on in the address."""

    case: Case
    lines: list[RecordLine]
    letters: str
    # The `seen` with which the choices were made; None before any are.
    seen: str | None

    @classmethod
    def of(cls, case: Case, query: Mapping[str, str], *, singly: bool) -> Self:
        # Namesakes in two households are written alike, and only single records can be parted.
        alike = [len(own.record_groups) for own in case.customers] == [1] and bool(
            case.customers[0].doubts
        )
        singly = singly or (alike and len(people_of(case.customers)) <= _MOST_SINGLE_RECORDS)
        placed = [
            (records, letter)
            for letter, customer in zip(ascii_uppercase, case.customers, strict=False)
            for records in _record_groups(customer, singly=singly)
        ]
        letters = ascii_uppercase[: max(min(len(placed), _MOST_CHOICES), len(case.customers))]
        # Choices made on other records would land on the wrong lines.
        choices = query if query.get("seen") == case.seen else {}
        lines = [
            RecordLine(
                records,
                now,
                chosen if (chosen := choices.get(f"p{at}", now)) in {*letters} else now,
            )
            for at, (records, now) in enumerate(placed)
        ]
        return cls(case, lines, letters, query.get("seen"))

    @property
    def groups(self) -> dict[str, list[LinkKey]]:
        groups: dict[str, list[LinkKey]] = {}
        for line in sorted(self.lines, key=lambda line: line.chosen):
            groups.setdefault(line.chosen, []).extend(line.records.links)
        return groups


Links = Annotated[list[str], Query(min_length=1, max_length=len(ascii_uppercase))]


@router.get("/review/sort")
def sheet(
    request: Request,
    view: View,
    dedup: Dedup,
    who: Who,
    sitting: CurrentSitting,
    link: Links,
    singly: bool = False,
) -> Response:
    """Show the links' customers, and once choices have been made, their outcome."""
    case = dedup.review.case(*map(link_from, link))
    rivals = [link_text(rival.links[0]) for rival in case.rivals]
    if rivals and "seen" not in request.query_params and len(link) == 1:
        return redirect(sitting.url("/review/sort", link=[*link, *rivals][: len(ascii_uppercase)]))
    sheet = Sheet.of(case, request.query_params, singly=singly)
    return _show(request, view, dedup, who, sheet, sitting=sitting, links=link, singly=singly)


@router.post("/review/sort")
def save(
    request: Request,
    view: View,
    dedup: Dedup,
    who: Who,
    sitting: CurrentSitting,
    link: Links,
    seen: str,
    singly: bool = False,
    note: Annotated[str, Form()] = "",
) -> Response:
    sheet = Sheet.of(dedup.review.case(*map(link_from, link)), request.query_params, singly=singly)
    groups = list(sheet.groups.values())
    try:
        number = dedup.review.sort(groups, operator=who.name, note=note.strip(), seen=seen)
    except Refused as refusal:
        shown = {"sitting": sitting, "links": link, "singly": singly}
        return _show(request, view, dedup, who, sheet, refusal.message, note, **shown)
    if sitting.after:
        return sitting.onward(dedup, number, [group[0] for group in groups])
    return redirect("/decisions", q=f"#{number}", notice="decided")


def _show(
    request: Request,
    view: View,
    dedup: Dedup,
    who: Who,
    sheet: Sheet,
    problem: Phrase | None = None,
    note: str = "",
    **shown: Any,
) -> Response:
    outcome: tuple[CaseCustomer, ...] = ()
    if sheet.seen not in (None, sheet.case.seen):
        problem = problem or refusals.changed().message
    elif sheet.seen and not problem:
        try:
            outcome = dedup.review.preview(sheet.groups.values())
        except (BadInput, Refused) as refusal:
            problem = refusal.message
    record_links(dedup, who, "view", people_of((*sheet.case.customers, *outcome)))
    return view.render(
        "sorting",
        409 if problem else 200,
        here=url(f"/review/sort?{request.url.query}", back=None),
        sheet=sheet,
        outcome=outcome,
        problem=problem,
        note=note,
        may_go_singly=len(sheet.lines)
        < len(people_of(sheet.case.customers))
        <= _MOST_SINGLE_RECORDS,
        **shown,
    )


def _record_groups(customer: CaseCustomer, *, singly: bool) -> list[RecordGroup]:
    if not singly:
        return list(customer.record_groups)
    return [
        attrs.evolve(group, links=(key,), people=(person,))
        for group in customer.record_groups
        for key, person in zip(group.links, group.people, strict=True)
    ]
