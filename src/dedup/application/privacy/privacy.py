"""A person's rights under the GDPR: to see what is held, and to have it erased."""

from collections import defaultdict
from collections.abc import Collection, Set
from typing import TypeAlias

import attrs

from dedup.application.intake.admission import erased_on, screen_to_store
from dedup.application.intake.screening import is_id
from dedup.application.ports.records import Access, Erasure
from dedup.application.ports.store import UnitOfWork
from dedup.application.privacy.dossiers import Dossier, bookings_of, dossier_of
from dedup.application.privacy.erasure_scope import ErasureReport, erasure_scope
from dedup.application.queries.by_id import (
    customer_at,
    no_such_person,
    require_current,
    require_customer,
)
from dedup.application.review.operators import require_operator
from dedup.application.stages.stage1 import Stage1
from dedup.application.stages.stage2 import regroup
from dedup.application.transaction import Writer, WriteTransaction
from dedup.domain.errors import Refused
from dedup.domain.model.orders import LinkKey, Order

# A customer's id, or the link of a skipped person.
Subject: TypeAlias = int | LinkKey


@attrs.frozen
class Privacy:
    _writer: Writer

    def show(self, subject: Subject, operator: str, action: str) -> Dossier:
        """Return the dossier, once the access is on record."""
        with self._writer.reading() as uow:
            if isinstance(subject, int):
                dossier = dossier_of(uow, require_customer(uow, subject))
            elif customer := customer_at(uow, subject):
                dossier = dossier_of(uow, customer)
            else:
                dossier = Dossier(None, bookings_of(uow, _keys_of(uow, subject)))
        self.record(operator, action, _named(dossier.customer.id if dossier.customer else subject))
        return dossier

    def record(self, operator: str, action: str, subject: str) -> None:
        require_operator(operator)
        with self._writer.bookkeeping() as uow:
            uow.access_log.add(Access(self._writer.clock(), operator, action, subject))

    def preview(self, subject: Subject) -> ErasureReport:
        with self._writer.reading() as uow:
            return erasure_scope(uow, self._writer, _keys_of(uow, subject))

    def erase(self, subject: Subject, operator: str) -> ErasureReport:
        require_operator(operator)
        with self._writer.transaction() as tx:
            report = erasure_scope(tx.uow, self._writer, _keys_of(tx.uow, subject))
            erase_links(tx, [Erasure(key, tx.now, operator) for key in report.erased])
            tx.uow.access_log.add(Access(tx.now, operator, "erase", _named(subject)))
            tx.commit()
        self._writer.scrub()
        return report


def erase_links(tx: WriteTransaction, erasures: Collection[Erasure]) -> None:
    """Block the link keys for good, and take their data out of the store and the queues."""
    uow = tx.uow
    known = uow.erasures.get_many([one.key for one in erasures])
    uow.erasures.add_many({one.key: one for one in erasures if one.key not in known}.values())
    people = defaultdict(set)
    for erasure in erasures:
        people[erasure.key.order_id].add(erasure.key.order_person_id)
    _clear_notes(uow, {one.key for one in erasures})
    stage1 = Stage1(tx, people)
    for order_id, seats in people.items():
        stage1.identify_again(order_id, seats)
    identified = stage1.finish()
    changed = identified.orders
    tx.enqueue_for_analytics(changed | regroup(tx, identified.links).orders)
    # The digest was taken over their data too.
    uow.orders.save_many([one._replace(digest=0) for one in uow.orders.get_many(changed).values()])
    for message in uow.queues.of_orders("inbox", people):
        if message.order is not None:
            order, digest, *_ = screen_to_store(tx, message.order, erased_on(uow, [message.order]))
            if isinstance(order, Order):
                uow.queues.update(attrs.evolve(message, order=order, digest=digest))


def _clear_notes(uow: UnitOfWork, keys: Set[LinkKey]) -> None:
    """A note may name the person, and each pair of a decision has a copy."""
    near = uow.decisions.of_orders({key.order_id for key in keys})
    for number in {one.number for one in near if not keys.isdisjoint(one.pair)}:
        noted = [one for one in uow.decisions.numbered(number) if one.note]
        uow.decisions.save_many([attrs.evolve(one, note="") for one in noted])


def _keys_of(uow: UnitOfWork, subject: Subject) -> tuple[LinkKey, ...]:
    if isinstance(subject, int):
        return require_current(uow, subject).links
    if customer := customer_at(uow, subject):
        if len(customer.links) > 1:
            raise Refused(
                f"{subject} is one of several links of customer {customer.id}. Erase that "
                "customer, or first detach the link if it is someone else's."
            )
    elif not (all(map(is_id, subject)) and uow.skipped.get_many([subject])):
        raise no_such_person(subject)
    return (subject,)


def _named(subject: Subject) -> str:
    return f"customer {subject}" if isinstance(subject, int) else f"link {subject}"
