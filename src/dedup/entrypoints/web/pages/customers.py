"""The page of a customer or of a skipped person."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from dedup.application.privacy.dossiers import Dossier
from dedup.application.queries.by_id import no_such_customer
from dedup.application.review.log import DecisionEntry
from dedup.domain.model.identifiers import shown
from dedup.domain.model.orders import LinkKey
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import (
    record_customers,
    record_decided,
    record_people_on_orders,
)
from dedup.entrypoints.web.link_text import link_from
from dedup.entrypoints.web.page import Page, View, redirect, url
from dedup.entrypoints.web.paging import Paged, PageNumber
from dedup.entrypoints.web.trips import Trip, by_order

router = APIRouter()

Text = Annotated[str, Form()]


@router.get("/customers/{customer_id}")
def customer(
    view: View,
    dedup: Dedup,
    who: Who,
    customer_id: int,
    page: PageNumber = 1,
    history: PageNumber = 1,
    decisions: PageNumber = 1,
    was: int | None = None,
) -> Response:
    current = dedup.customer(customer_id)
    if current is None:
        raise no_such_customer(customer_id)
    if current.id != customer_id:
        return redirect(f"/customers/{current.id}", was=customer_id)
    # Taken first, so that a change in between refuses a decision rather than slips past it.
    seen = dedup.review.seen(current.links[0])
    dossier = dedup.privacy.view(customer_id, operator=who.name)
    was = was if was in dossier.retired_ids else None
    return _person_page(view, dedup, who, dossier, page, history, decisions, was, seen)


@router.get("/person")
def person(request: Request, view: View, dedup: Dedup, who: Who, link: str) -> Response:
    """A link's customer, whose id changes with each merge; or else the skipped person."""
    key = link_from(link)
    if found := dedup.customer_for(*key):
        return redirect(f"/customers/{found.id}", notice=request.query_params.get("notice"))
    seen = dedup.review.seen(key)
    return _person_page(view, dedup, who, dedup.privacy.view(key, operator=who.name), seen=seen)


@router.post("/detach")
def detach(dedup: Dedup, who: Who, link: Text, note: Text = "", seen: Text = "") -> Response:
    dedup.review.detach(link_from(link), operator=who.name, note=note.strip(), seen=seen or None)
    return redirect(url("/person", link=link), notice="detached")


@router.post("/customers/{customer_id}/confirm")
def confirm(
    dedup: Dedup, who: Who, customer_id: int, back: Text = "/", seen: Text = ""
) -> Response:
    dedup.review.confirm(customer_id, operator=who.name, seen=seen or None)
    return redirect(back, notice="decided")


def _identifiers_on(dossier: Dossier) -> list[tuple[str, str]]:
    """List the identifiers that are held on a person, each with what may be shown of it."""
    held = (shown(booking.person.identifiers or {}) for booking in dossier.bookings)
    return sorted({pair for identifiers in held for pair in identifiers.items()})


def _attached_to(dedup: Dedup, key: LinkKey) -> int | None:
    return dedup.receipts([key.order_id])[0].customer_ids.get(key.order_person_id)


def _person_page(
    view: Page,
    dedup: Dedup,
    who: Who,
    dossier: Dossier,
    page: int = 1,
    history: int = 1,
    decisions: int = 1,
    was: int | None = None,
    seen: str = "",
) -> Response:
    by_date = by_order([*dossier.bookings, *dossier.attached])
    paged = Paged.of(by_date, page)
    orders = dedup.orders(bookings[0].key.order_id for bookings in paged.rows)
    trips = [Trip.of(bookings, orders.get(bookings[0].key.order_id)) for bookings in paged.rows]
    companions = [companion for trip in trips for companion in trip.companions]
    record_people_on_orders(dedup, who, "list", companions)
    keys = [booking.key for booking in dossier.bookings]
    decided = Paged[DecisionEntry].read(partial(dedup.review.log, about=keys), decisions)
    if who.may("/decisions"):
        record_decided(dedup, who, decided.rows, shown=set(keys))
    household = dossier.customer and dedup.household(dossier.customer.id)
    members = household.members if household else ()
    # Those on their trips are on record already.
    seen_already = {it.customer_id for it in companions}
    others = [it.customer for it in members if it.customer != dossier.customer]
    if others := [it for it in others if it.id not in seen_already]:
        record_customers(dedup, who, "list", others)
    return view.render(
        "customer",
        household=members,
        dossier=dossier,
        contacts=dedup.contacts(dossier.customer.id) if dossier.customer else None,
        identifiers=_identifiers_on(dossier),
        trips=Paged(trips, paged.number, paged.has_more),
        trip_count=len(by_date),
        history=Paged.of(dossier.history[::-1], history),
        decisions=decided,
        was=was,
        seen=seen,
        attached_to=None if dossier.customer else _attached_to(dedup, dossier.bookings[0].key),
    )
