"""Finds customers by whatever an operator types."""

import re
from collections.abc import Iterator

import attrs

from dedup.application.intake.screening import is_id
from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import customer_at, resolve
from dedup.application.reader import Reader
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import EMAIL, PHONE, contacts_of_kind
from dedup.domain.model.orders import LinkKey, Person
from dedup.domain.normalisation.folding import words_of

_DAY_FIRST = re.compile(r"([0-9]{1,2})[./-]([0-9]{1,2})[./-]([0-9]{4})")


@attrs.frozen
class Search:
    _reader: Reader

    def search(self, text: str, offset: int, limit: int) -> list[Customer]:
        """By any id or order; else by e-mail, phone, birth date or the beginnings of names."""
        text = text.strip()
        if not is_id(text):
            return []
        with self._reader.reading() as uow:
            exact = self._named_by(uow, text)
            searches = (
                uow.customers.containing(t, 0, offset + limit) for t in self._readings(text)
            )
            alike = next(filter(None, searches), [])
        return list({one.id: one for one in (*exact, *alike)}.values())[offset : offset + limit]

    def _named_by(self, uow: UnitOfWork, text: str) -> list[Customer]:
        customer = resolve(uow, int(text)) if text.isascii() and text.isdigit() else None
        order_id, _, person_id = text.rpartition("/")
        linked = customer_at(uow, LinkKey(order_id, person_id))
        on_order = {one.customer_id for one in uow.links.placements({text, text.upper()})}
        found = uow.customers.get_many(on_order)
        return [*filter(None, [customer, linked]), *(found[one] for one in sorted(found))]

    def _readings(self, text: str) -> Iterator[list[str]]:
        """The terms to look for. A date or an LDE id can pass for a phone, so both are tried."""
        contacts = self._reader.matcher.normaliser.contacts(Person("", email=text, phone=text))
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
