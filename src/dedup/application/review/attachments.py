"""What an operator may decide about a person who lacks a key field."""

from dedup.application.intake.screening import is_id
from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import require_current
from dedup.application.review import refusals
from dedup.application.review.seen import standing_on
from dedup.application.stages.attaching import identifiers_conflict
from dedup.application.transaction import WriteTransaction
from dedup.domain.errors import NotFound, Refused
from dedup.domain.lifecycle.sorting import Verdicts
from dedup.domain.matching.incomplete import incomplete_people
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import ordered
from dedup.domain.model.links import OrderLink, SkippedPerson, age_of
from dedup.domain.model.orders import LinkKey
from dedup.domain.phrases import phrase


def attaching(tx: WriteTransaction, key: LinkKey, customer_id: int) -> Verdicts:
    """Tie a skipped person to one of a customer's links, which they follow through a split."""
    skipped, customer = _require_incomplete(tx.uow, key), require_current(tx.uow, customer_id)
    for decision in standing_on(tx.uow, [key]):
        of_this_customer = not set(decision.pair).isdisjoint(customer.links)
        if decision.action == "attach" and of_this_customer:
            return {decision.pair: "attach"}
        if decision.action == "attach" or (decision.action == "unattach" and of_this_customer):
            raise refusals.contradicts(decision)
    if identifiers_conflict(tx.uow, tx.matcher, tx.now.date(), skipped, customer.id):
        raise refusals.two_identifiers()
    links = _links_of(tx.uow, customer)
    (person,) = incomplete_people([skipped.person], (), tx.matcher, tx.now.date())
    fitting = [link for link in links if person.fits(link.snapshot.identity, tx.matcher)]
    return {ordered(key, min(fitting or links, key=age_of).key): "attach"}


def unattaching(tx: WriteTransaction, key: LinkKey) -> Verdicts:
    """Say that a skipped person is not the customer whom they are attached to."""
    skipped = _require_incomplete(tx.uow, key)
    if skipped.customer_id is None:
        raise Refused(phrase("not_attached", "{link} is attached to no customer.", link=str(key)))
    links = _links_of(tx.uow, require_current(tx.uow, skipped.customer_id))
    return {ordered(key, min(links, key=age_of).key): "unattach"}


def _links_of(uow: UnitOfWork, customer: Customer) -> list[OrderLink]:
    return list(uow.links.get_many(customer.links).values())


def _require_incomplete(uow: UnitOfWork, key: LinkKey) -> SkippedPerson:
    skipped = uow.skipped.get_many([key]).get(key) if all(map(is_id, key)) else None
    if skipped is None or not skipped.lacks_a_key_field:
        raise NotFound(
            phrase(
                "not_incomplete",
                "{link} is not a person who lacks a key field. The order may have changed.",
                link=str(key),
            )
        )
    return skipped
