"""Attaches a skipped person to a customer by hand, or takes a wrong attachment away."""

from collections.abc import Iterable
from itertools import islice
from operator import attrgetter
from typing import Annotated

from fastapi import APIRouter, Form, Response
from more_itertools import unique_everseen

from dedup.application.queries.by_id import no_such_customer
from dedup.application.queries.search import SearchHit
from dedup.domain.model.orders import Person
from dedup.entrypoints.library.deduplicator import Deduplicator
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_hits
from dedup.entrypoints.web.link_text import link_from
from dedup.entrypoints.web.page import View, redirect

router = APIRouter()

_MOST_CANDIDATES = 10
Text = Annotated[str, Form()]


@router.get("/skipped/attach")
def choose(
    view: View, dedup: Dedup, who: Who, link: str, q: str = "", customer: int | None = None
) -> Response:
    """Offer the customers whom a person may be. Once one is chosen, show both to be confirmed."""
    key, chosen = link_from(link), None if customer is None else dedup.customer(customer)
    if customer is not None and chosen is None:
        raise no_such_customer(customer)
    # Taken first, so that a change in between refuses a decision rather than slips past it.
    seen = dedup.review.seen(key, *(chosen.links[:1] if chosen else ()))
    dossier = dedup.privacy.view(key, operator=who.name)
    if dossier.customer:
        return redirect(f"/customers/{dossier.customer.id}")
    booking, hits = dossier.bookings[0], list[SearchHit]()
    if not chosen:
        hits = _customers_found(dedup, [q] if q.strip() else _searches_for(booking.person))
        record_hits(dedup, who, "search", hits)
    other = dedup.privacy.view(chosen.id, operator=who.name) if chosen else None
    return view.render("attach", booking=booking, q=q, hits=hits, chosen=other, seen=seen)


@router.post("/skipped/attach")
def attach(
    dedup: Dedup,
    who: Who,
    link: Text,
    seen: Text,
    customer_id: Annotated[int, Form()],
    note: Text = "",
) -> Response:
    key = link_from(link)
    dedup.review.attach(key, customer_id, operator=who.name, note=note.strip(), seen=seen)
    return redirect(f"/customers/{customer_id}", notice="attached")


@router.post("/skipped/unattach")
def unattach(dedup: Dedup, who: Who, link: Text, seen: Text) -> Response:
    dedup.review.unattach(link_from(link), operator=who.name, seen=seen)
    return redirect("/skipped", notice="unattached")


def _searches_for(person: Person) -> list[str]:
    """List what to look for, the most telling first."""
    name, born = f"{person.first_name or ''} {person.last_name or ''}", person.birth_date
    known = [str(field) for field in (person.email, person.phone, born) if field]
    dated = [f"{word} {born}" for word in name.split() if born]
    return [*(f"{name} {field}" for field in known), name, *dated, *known]


def _customers_found(dedup: Deduplicator, searches: Iterable[str]) -> list[SearchHit]:
    hits = (hit for words in searches for hit in dedup.find(words, 0, _MOST_CANDIDATES * 2).hits)
    return list(
        islice(
            unique_everseen((h for h in hits if h.customer), attrgetter("customer.id")),
            _MOST_CANDIDATES,
        )
    )
