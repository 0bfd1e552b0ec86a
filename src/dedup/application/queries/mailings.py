"""One mailing for each household, to an adult's own contacts."""

from collections.abc import Iterator
from typing import NamedTuple

from dedup.application.queries.contacts import judge_contacts
from dedup.application.queries.households import all_households
from dedup.application.reader import Reader
from dedup.application.stages.agencies import agencies_among
from dedup.domain.households import address_in
from dedup.domain.model.links import Copied
from dedup.domain.model.orders import Person


class Mailing(NamedTuple):
    """All but the first two are empty for a household with no adult."""

    household_id: int
    members: int
    customer_id: int | None = None
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    phone: str | None = None
    street: str | None = None
    postal_code: str | None = None
    city: str | None = None


def mailings(reader: Reader) -> Iterator[Mailing]:
    today = reader.clock().date()
    with reader.reading(long_running=True) as uow:
        for page in all_households(uow):
            adults = [adult for household in page for adult in household.adults(today)]
            ids = (adult.id for adult in adults)
            contacts = dict(zip(ids, judge_contacts(uow, reader, adults), strict=True))
            links = uow.links.get_many([key for adult in adults for key in adult.links])
            address_on = {key: address_in(link.snapshot.contacts) for key, link in links.items()}
            agencies = agencies_among(uow, set[str]().union(*address_on.values()))
            for household in page:
                if not (own := household.adults(today)):
                    yield Mailing(household.id, len(household.members))
                    continue
                who = max(
                    own,
                    key=lambda it: (
                        bool(contacts[it.id].best_email),
                        bool(contacts[it.id].best_phone),
                        len(it.links),
                    ),
                )
                homes = [
                    (link.stamped_at, link.key, link.snapshot.person)
                    for link in (links[key] for adult in own for key in adult.links)
                    if address_on[link.key] - agencies
                    and not link.snapshot.copied & Copied.CONTACTS
                ]
                home, best = max(homes)[2] if homes else Person(""), contacts[who.id]
                yield Mailing(
                    household.id,
                    len(household.members),
                    *(who.id, who.first_name, who.last_name, best.best_email, best.best_phone),
                    *(home.street, home.postal_code, home.city),
                )
