"""A person's rights under the GDPR: to see what is held, and to have it erased."""

from collections import defaultdict
from collections.abc import Collection, Set
from typing import TypeAlias

import attrs

from dedup.application.intake.intake import Intake, erased_on
from dedup.application.intake.screening import is_id, screen
from dedup.application.operators import require_operator
from dedup.application.ports.records import Access, Erasure
from dedup.application.ports.store import UnitOfWork
from dedup.application.privacy.dossiers import Dossier, bookings_of, dossier_of
from dedup.application.privacy.erasure_scope import ErasureReport as ErasureReport
from dedup.application.privacy.erasure_scope import erasure_scope
from dedup.application.queries.by_id import (
    customer_at,
    no_such_person,
    require_current,
    require_customer,
)
from dedup.application.transaction import Turn
from dedup.domain.errors import Refused
from dedup.domain.model.orders import LinkKey, Order

# A customer's id, or the link of a skipped person.
Subject: TypeAlias = int | LinkKey


@attrs.frozen
class Privacy:
    intake: Intake

    def show(self, subject: Subject, operator: str, action: str) -> Dossier:
        """Return the dossier, once the access is on record."""
        with self.intake.writer.store.reading() as uow:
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
        writer = self.intake.writer
        with writer.store.bookkeeping() as uow:
            uow.access_log.add(Access(writer.clock(), operator, action, subject))

    def preview(self, subject: Subject) -> ErasureReport:
        with self.intake.writer.store.reading() as uow:
            return erasure_scope(uow, self.intake.writer, _keys_of(uow, subject))

    def erase(self, subject: Subject, operator: str) -> ErasureReport:
        require_operator(operator)
        with self.intake.writer.turn() as turn:
            report = erasure_scope(turn.uow, self.intake.writer, _keys_of(turn.uow, subject))
            erase_links(turn, [Erasure(key, turn.now, operator) for key in report.erased])
            turn.uow.access_log.add(Access(turn.now, operator, "erase", _named(subject)))
        self.intake.writer.store.scrub()
        return report


def erase_links(turn: Turn, erasures: Collection[Erasure]) -> None:
    """Block the link keys for good, and take their data out of the store and the queues."""
    uow = turn.uow
    known = uow.erasures.get_many([one.key for one in erasures])
    uow.erasures.add_many({one.key: one for one in erasures if one.key not in known}.values())
    people = defaultdict(set)
    for erasure in erasures:
        people[erasure.key.order_id].add(erasure.key.order_person_id)
    _clear_notes(uow, {one.key for one in erasures})
    stage1 = turn.stage1(people)
    changed = [order_id for order_id, ids in people.items() if stage1.take_again(order_id, ids)]
    turn.stage2.regroup_around(stage1.finish())
    turn.mark(changed)
    # The digest was taken over their data too.
    uow.orders.save_many([one._replace(digest=0) for one in uow.orders.get_many(changed).values()])
    for message in uow.queues.of_orders("inbox", people):
        if message.order is not None:
            order, digest, *_ = screen(
                message.order, erased_on(uow, [message.order])[message.order_id]
            )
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
