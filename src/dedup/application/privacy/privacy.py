"""A person's rights under the GDPR: to see what is held, and to have it erased."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import attrs

from dedup.application.intake.catalogue import Catalogue
from dedup.application.intake.screening import is_id
from dedup.application.ports.records import Access, MessageState
from dedup.application.ports.store import ALL, UnitOfWork
from dedup.application.privacy.access_log import named
from dedup.application.privacy.dossiers import Dossier, bookings_of, dossier_of
from dedup.application.privacy.erasing import apply_erasures, lift
from dedup.application.privacy.erasure_factory import ErasureFactory
from dedup.application.privacy.erasure_scope import (
    ErasureReport,
    TheirContacts,
    choose_contacts,
    report_of,
)
from dedup.application.privacy.export import Export, export_of
from dedup.application.privacy.exported_data import DoubtfulText
from dedup.application.privacy.subjects import Holdings, Subject, gather
from dedup.application.privacy.their_contacts import their_contacts
from dedup.application.queries.by_id import (
    customer_at,
    no_such_person,
    require_current,
    require_customer,
)
from dedup.application.queries.people_index import customers_with_contacts
from dedup.application.queries.records import Surroundings
from dedup.application.review.operators import require_operator
from dedup.application.transaction import Writer
from dedup.domain.errors import NotFound, Refused
from dedup.domain.lifecycle.link_changes import LinkChanges
from dedup.domain.matching.blocking import MOST_HOLDERS
from dedup.domain.matching.contact_keys import ContactKey
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import ERASED, SkippedPerson
from dedup.domain.model.orders import LinkKey
from dedup.domain.phrases import phrase
from dedup.domain.privacy.erasures import Erasure

_FAILED: tuple[MessageState, ...] = ("waiting", "dead", "discarded")


class Choices(NamedTuple):
    """The contacts that an operator wants kept or removed, against what the preview proposes."""

    keep: Collection[str] = ()
    remove: Collection[str] = ()


class _Plan(NamedTuple):
    near: Surroundings
    held: Holdings
    contacts: TheirContacts
    going: set[ContactKey]
    catalogue: Catalogue
    report: ErasureReport

    def visited_orders(self) -> set[str]:
        """Return where else they may be: on an order that cannot be read, or by a contact."""
        failed = (self.near.uow.queues.dead(0, ALL, state) for state in _FAILED)
        unread = {sent.order_id for some in failed for sent in some if sent.order is None}
        return unread.union(*(self.contacts[key].lent_on for key in self.going))


@attrs.frozen
class Privacy:
    _writer: Writer

    def view(self, subject: Subject, operator: str) -> Dossier:
        """Return what an operator sees of a person, once the viewing is on record."""
        with self._writer.reading() as uow:
            dossier = _dossier_for(uow, subject)
        self.record(operator, "view", named(dossier.customer.id if dossier.customer else subject))
        return dossier

    def export(self, subject: Subject, operator: str, include: Collection[str]) -> Dossier:
        """Return what a person is to be handed, once that is on record."""
        return self._export(subject, operator, "export", include).dossier

    def doubtful_texts(self, subject: Subject, operator: str) -> list[DoubtfulText]:
        """Return what an export holds back, once the viewing is on record."""
        return self._export(subject, operator, "view", ()).doubtful

    def _export(
        self, subject: Subject, operator: str, action: str, include: Collection[str]
    ) -> Export:
        with self._writer.reading() as uow:
            if isinstance(subject, LinkKey) and not customer_at(uow, subject):
                subject = _require_skipped(uow, subject).customer_id or subject
            dossier, near = _dossier_for(uow, subject), Surroundings(uow)
            keys = dossier.customer.links if dossier.customer else [dossier.bookings[0].key]
            held = gather(near, self._writer, keys, dossier.customer)
            export = export_of(dossier, near, held, self._writer, include)
        self.record(operator, action, named(dossier.customer.id if dossier.customer else subject))
        return export

    def record(self, operator: str, action: str, subject: str) -> None:
        """Add an entry to the access log."""
        require_operator(operator)
        with self._writer.noting() as uow:
            uow.access_log.add(Access(self._writer.clock(), operator, action, subject))

    def preview(self, subject: Subject, choices: Choices) -> ErasureReport:
        """Say what an erasure would do."""
        with self._writer.reading() as uow:
            return self._plan(uow, subject, choices).report

    def erase(
        self, subject: Subject, operator: str, choices: Choices, seen: str | None
    ) -> ErasureReport:
        """Erase a person. With `seen`, only if the preview with this fingerprint still holds."""
        require_operator(operator)
        with self._writer.transaction() as tx:
            plan = self._plan(tx.uow, subject, choices)
            held, report = plan.held, plan.report
            if seen not in (None, report.fingerprint):
                raise Refused(
                    phrase(
                        "changed_since_preview",
                        "This person's records have changed since the preview. Look again.",
                    )
                )
            # A row that was erased before holds nothing more to recognise.
            if any(record.skip_reason != ERASED for record in held.records):
                factory = ErasureFactory(tx, plan.near, operator, plan.contacts, plan.going)
                erasures = [
                    attrs.evolve(erasure, erased=report.erased, related=report.related)
                    if erasure.key == held.records[0].key
                    else erasure
                    for erasure in factory.erasures_of({subject: held}, plan.visited_orders())
                ]
                apply_erasures(tx, erasures, LinkChanges(keep_groups=True), plan.catalogue)
            tx.uow.access_log.add(Access(tx.now, operator, "erase", named(subject)))
            tx.commit()
        self._writer.scrub()
        return report

    def is_erased(self, subject: Subject) -> bool:
        """Say whether a customer has been erased, or the person who is in a seat now."""
        with self._writer.reading() as uow:
            return bool(_erased_keys(uow, subject))

    def past_erasure(self, subject: Subject, at: datetime | None) -> ErasureReport | None:
        """Return the records that a person's erasure took, and those that it left to be checked."""
        with self._writer.reading() as uow:
            keys = _erased_keys(uow, subject)
            # The seat that they had may be someone else's by now.
            seats = keys or ((subject,) if isinstance(subject, LinkKey) else ())
            erasures = uow.erasures.of_orders({key.order_id for key in seats if is_id(key[0])})
        own = [done for done in erasures if done.key in seats and done.erased]
        if latest := max(own, key=lambda done: (done.at == at, done.at), default=None):
            return ErasureReport(latest.erased, latest.related)
        return ErasureReport(keys, ()) if keys else None

    def seat_blocks(self) -> list[Erasure]:
        """List the erasures that have no hashes, and so keep everyone out of their seats."""
        with self._writer.reading() as uow:
            return uow.erasures.seat_blocks()

    def lift(self, key: LinkKey, operator: str) -> None:
        """Open a blocked seat to whoever the order has there."""
        require_operator(operator)
        with self._writer.transaction() as tx:
            on_order = tx.uow.erasures.of_orders([key.order_id] if is_id(key.order_id) else [])
            blocks = [erasure for erasure in on_order if erasure.key == key and erasure.blocks_seat]
            if not blocks:
                raise NotFound(
                    phrase(
                        "no_seat_block",
                        "Seat {link} is not blocked. `dedup seat-blocks list` lists those that "
                        "are. An erasure with hashes blocks nobody else, and cannot be lifted.",
                        link=str(key),
                    )
                )
            lift(tx, blocks)
            tx.uow.access_log.add(Access(tx.now, operator, "lift", named(key)))
            tx.commit()

    def _plan(self, uow: UnitOfWork, subject: Subject, choices: Choices) -> _Plan:
        customer, matcher = _customer_to_erase(uow, subject), self._writer.matcher
        keys = customer.links if customer else [subject] if isinstance(subject, LinkKey) else []
        near = Surroundings(uow)
        held = gather(near, self._writer, keys, customer)
        # Only the profiles' index knows who once had one of their contacts.
        once = customers_with_contacts(uow, held.contacts(matcher), MOST_HOLDERS)
        near.load(key.order_id for other in once for key in other.links)
        contacts = their_contacts(near, matcher, self._writer.clock().date(), [held])
        going, catalogue = choose_contacts(contacts, *choices, matcher), Catalogue(uow)
        report = report_of(near, held, contacts, going, catalogue)
        return _Plan(near, held, contacts, going, catalogue, report)


def _dossier_for(uow: UnitOfWork, subject: Subject) -> Dossier:
    if isinstance(subject, int):
        return dossier_of(uow, require_customer(uow, subject))
    if customer := customer_at(uow, subject):
        return dossier_of(uow, customer)
    _require_skipped(uow, subject)
    return Dossier(None, bookings_of(uow, [subject]))


def _customer_to_erase(uow: UnitOfWork, subject: Subject) -> Customer | None:
    """Return the customer, unless they have links that the operator may not have seen."""
    if isinstance(subject, int):
        if _erased_keys(uow, subject):
            raise NotFound(
                phrase("already_erased", "Customer {id} has already been erased.", id=subject)
            )
        return require_current(uow, subject)
    customer = customer_at(uow, subject)
    if customer is None and (attached_to := _require_skipped(uow, subject).customer_id):
        raise Refused(
            phrase(
                "attached_to_a_customer",
                "{link} is attached to customer {id}. Erase that customer, "
                "or first unattach the person if they are someone else.",
                link=str(subject),
                id=attached_to,
            )
        )
    if customer and len(customer.links) > 1:
        raise Refused(
            phrase(
                "one_of_several_links",
                "{link} is one of several links of customer {id}. Erase that customer, "
                "or first detach the link if it is someone else's.",
                link=str(subject),
                id=customer.id,
            )
        )
    return customer


def _require_skipped(uow: UnitOfWork, key: LinkKey) -> SkippedPerson:
    if all(map(is_id, key)) and (skipped := uow.skipped.get_many([key]).get(key)):
        return skipped
    raise no_such_person(key)


def _erased_keys(uow: UnitOfWork, subject: Subject) -> tuple[LinkKey, ...]:
    if isinstance(subject, int):
        events = uow.history.of_customers([subject] if 0 < subject < 2**63 else [])
        deleted = [event for event in events if event.kind == "deleted" and ERASED in event.rules]
        return deleted[0].links if deleted else ()
    skipped = uow.skipped.get_many([subject] if all(map(is_id, subject)) else [])
    return tuple(key for key, row in skipped.items() if row.reason == ERASED)
