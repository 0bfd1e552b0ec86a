"""Reads for the command line, the console and the library."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

import attrs

from dedup.application.intake.screening import is_id
from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import customer_at, resolve
from dedup.application.transaction import Writer
from dedup.domain.matching.accuracy import Accuracy, measure
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import BECAME_ANOTHER_PERSON, EMAIL, PHONE, contacts_of_kind
from dedup.domain.model.orders import LinkKey, Person
from dedup.domain.normalisation.folding import words_of

_ORDERS_A_PAGE = 2_000
_DAY_FIRST = re.compile(r"([0-9]{1,2})[./-]([0-9]{1,2})[./-]([0-9]{4})")


@attrs.frozen
class Backlog:
    """Cheap to read however large the store is."""

    inbox: int
    outbox: int
    dead_letters: int
    # How long the oldest message that is due has waited.
    lag_seconds: float
    # The newest change read from the source.
    cursor: datetime | None


@attrs.frozen
class Status:
    orders: int
    links: int
    skipped: int
    customers: int
    needs_review: int
    pending: int
    dead_letters: int
    inbox: int
    outbox: int
    lag_seconds: float
    cursor: datetime | None
    vanished_orders: int
    cleaned_orders: int
    capped_blocks: int
    # Those whose link turned into another person.
    lapsed_decisions: int
    rebuild_due: bool


class ExportRow(NamedTuple):
    order_id: str
    order_person_id: str
    customer_id: int | None
    needs_review: bool
    skip_reason: str | None


@attrs.frozen
class Queries:
    writer: Writer

    def backlog(self) -> Backlog:
        with self.writer.store.reading() as uow:
            return self._backlog(uow)

    def status(self) -> Status:
        with self.writer.store.reading() as uow:
            backlog, state = self._backlog(uow), uow.state.get()
            return Status(
                orders=uow.orders.count_live(),
                links=uow.links.count(),
                skipped=uow.skipped.count(),
                customers=uow.customers.count(),
                needs_review=len(uow.customers.flagged_ids()),
                pending=backlog.inbox + backlog.outbox,
                **attrs.asdict(backlog),
                vanished_orders=len(uow.orders.vanished_ids()),
                cleaned_orders=state.cleaned_orders,
                capped_blocks=state.capped_blocks,
                lapsed_decisions=uow.decisions.count_lapsed(BECAME_ANOTHER_PERSON),
                rebuild_due=self.writer.rebuild_due(uow),
            )

    def export(self) -> Iterator[ExportRow]:
        """In key order, as of one instant."""
        with self.writer.store.reading(long_running=True) as uow:
            flagged, after = uow.customers.flagged_ids(), None
            while order_ids := [one.id for one in uow.orders.page(after, _ORDERS_A_PAGE)]:
                rows = [
                    ExportRow(order_id, person_id, customer_id, customer_id in flagged, None)
                    for order_id, person_id, _, customer_id in uow.links.placements(order_ids)
                ]
                for one in uow.skipped.of_orders(order_ids):
                    rows.append(ExportRow(*one.key, None, False, one.reason))
                yield from sorted(rows)
                after = order_ids[-1]

    def customers(self) -> Iterator[Customer]:
        with self.writer.store.reading(long_running=True) as uow:
            yield from uow.customers.all()

    def search(self, text: str, offset: int, limit: int) -> list[Customer]:
        """By any id or order; else by e-mail, phone, birth date or the beginnings of names."""
        text = text.strip()
        if not is_id(text):
            return []
        with self.writer.store.reading() as uow:
            exact = self._named_by(uow, text)
            searches = (
                uow.customers.containing(t, 0, offset + limit) for t in self._readings(text)
            )
            alike = next(filter(None, searches), [])
        return list({one.id: one for one in (*exact, *alike)}.values())[offset : offset + limit]

    def evaluate(self, truth: Mapping[LinkKey, str]) -> Accuracy:
        customer_ids, flagged = {}, set()
        for order_id, person_id, customer_id, needs_review, _ in self.export():
            if customer_id is not None and (key := LinkKey(order_id, person_id)) in truth:
                customer_ids[key] = customer_id
                flagged.update([customer_id] if needs_review else [])
        return measure(truth, customer_ids, flagged)

    def _backlog(self, uow: UnitOfWork) -> Backlog:
        counts, now = uow.queues.counts(), self.writer.clock()
        times = (uow.queues.next_due("inbox"), uow.queues.next_due("outbox"), now)
        return Backlog(
            inbox=counts.get(("inbox", "waiting"), 0),
            outbox=counts.get(("outbox", "waiting"), 0),
            dead_letters=sum(count for (_, state), count in counts.items() if state == "dead"),
            lag_seconds=round((now - min(filter(None, times))).total_seconds(), 3),
            cursor=uow.state.get().cursor,
        )

    def _named_by(self, uow: UnitOfWork, text: str) -> list[Customer]:
        customer = resolve(uow, int(text)) if text.isascii() and text.isdigit() else None
        order_id, _, person_id = text.rpartition("/")
        linked = customer_at(uow, LinkKey(order_id, person_id))
        on_order = {one.customer_id for one in uow.links.placements({text, text.upper()})}
        found = uow.customers.get_many(on_order)
        return [*filter(None, [customer, linked]), *(found[one] for one in sorted(found))]

    def _readings(self, text: str) -> Iterator[list[str]]:
        """The terms to look for. A date or an LDE id can pass for a phone, so both are tried."""
        contacts = self.writer.matcher.normaliser.contacts(Person("", email=text, phone=text))
        if whole := contacts_of_kind(EMAIL, contacts) or contacts_of_kind(PHONE, contacts):
            yield [f" {whole[0]} "]
        terms = []
        for word in text.lower().split():
            if day := _DAY_FIRST.fullmatch(word):
                word = f"{day[3]}-{day[2]:0>2}-{day[1]:0>2}"
            # An LDE id, a date or the beginning of an e-mail is stored as it is written.
            terms += [word] if re.search(r"[0-9@]", word) else words_of(word)
        if terms:
            yield [f" {term} " if term.isdigit() else f" {term}" for term in terms]
