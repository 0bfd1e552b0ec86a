"""Who lives with whom, and whom to write to."""

from collections.abc import Collection, Iterator
from datetime import date

import attrs
from more_itertools import chunked, map_reduce

from dedup.application.ports.store import UnitOfWork
from dedup.application.queries.by_id import resolve
from dedup.application.reader import Reader
from dedup.domain.households import ADULT_YEARS, Membership, Reason, age_on
from dedup.domain.model.customers import Customer


@attrs.frozen
class Member:
    customer: Customer
    reason: Reason


@attrs.frozen
class Household:
    """The customers who live together, the eldest first."""

    id: int
    members: tuple[Member, ...]

    def adults(self, today: date) -> list[Customer]:
        everyone = (member.customer for member in self.members)
        return [it for it in everyone if age_on(it.birth_date, today) >= ADULT_YEARS]


def household_of(reader: Reader, customer_id: int) -> Household | None:
    with reader.reading() as uow:
        customer = resolve(uow, customer_id)
        own = uow.households.get_many([customer.id] if customer else []).values()
        return next(iter(households_named(uow, [it.household_id for it in own])), None)


def all_households(uow: UnitOfWork) -> Iterator[list[Household]]:
    """Yield them in pages."""
    household_ids = dict.fromkeys(it.household_id for it in uow.households.all())
    return (households_named(uow, page) for page in chunked(household_ids, 1_000))


def households_named(uow: UnitOfWork, household_ids: Collection[int]) -> list[Household]:
    placed = uow.households.of_households(household_ids)
    customers = uow.customers.get_many([it.customer_id for it in placed])

    def by_age(it: Membership) -> tuple[date, int]:
        return customers[it.customer_id].birth_date, it.customer_id

    members = map_reduce(
        sorted((it for it in placed if it.customer_id in customers), key=by_age),
        lambda it: it.household_id,
        lambda it: Member(customers[it.customer_id], it.reason),
    )
    return [Household(it, tuple(members[it])) for it in household_ids if it in members]
