"""Loads the rows that have some contacts, so that `ownership_of` can judge them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from itertools import chain

from dedup.application.queries.records import Record, Surroundings
from dedup.domain.households import ADULT_YEARS, age_on
from dedup.domain.matching.blocking import MOST_HOLDERS, is_overused
from dedup.domain.matching.contact_keys import ContactKey, contact_keys
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.ownership import Bearer, Ownership, Who, ownership_of
from dedup.domain.model.links import ERASED, Identity
from dedup.domain.privacy.contacts import key_of, written_contacts


class ContactOwners:
    """Judges some written contacts, in a few statements however many they are."""

    def __init__(
        self,
        near: Surroundings,
        matcher: Matcher,
        today: date,
        contacts: Collection[str],
        queued: Iterable[Record] = (),
    ) -> None:
        """Everyone counts who is on an order that has one, or that `near` has loaded."""
        self._matcher, self._today = matcher, today
        holders: dict[ContactKey, set[Identity]] = {key_of(contact): set() for contact in contacts}
        # Also as written, which is how a store that awaits its rebuild has them indexed.
        indexed = {*contact_keys(contacts), *contacts}
        for key, identities in near.uow.match_keys.holders(indexed, MOST_HOLDERS).items():
            holders[key_of(key)].update(identities)
        private = [some for some in holders.values() if not is_overused(some)]
        near.load(link.key.order_id for link in near.uow.links.with_identities({*chain(*private)}))
        stored = [row for order in near.orders.values() for row in order.records]
        self._customer_named = {
            (row.key.order_id, *row.link.snapshot.identity[:2]): row.customer_id
            for row in stored
            if row.link
        }
        # The rows that have each contact, now or as a replaced one.
        self.rows_with: dict[ContactKey, list[Record]] = {key: [] for key in holders}
        bearers = defaultdict(list)
        for row in (*stored, *queued):
            if row.skip_reason == ERASED:
                continue
            current = set(map(key_of, written_contacts(row.person, matcher)))
            past = map(key_of, row.link.past_contacts if row.link else ())
            for key in current.union(past) & holders.keys():
                self.rows_with[key].append(row)
                bearers[key].append(self._bearer(row, key, replaced=key not in current))
        self._judged = {key: ownership_of(holders[key], bearers[key]) for key in holders}

    def of(self, contact: str) -> Ownership:
        """Return the ownership of one of the contacts, however it is written."""
        return self._judged[key_of(contact)]

    def who(self, row: Record) -> Who:
        """Say whose a row is. An orderer who is skipped for want of a date may also travel."""
        if row.customer_id:
            return row.customer_id
        first_name, last_name, _, _ = self._identity(row)
        return self._customer_named.get((row.key.order_id, first_name, last_name)) or row.key

    def _identity(self, row: Record) -> Identity:
        if row.link:
            return row.link.snapshot.identity
        return Identity(*self._matcher.normaliser.key_fields(row.person))

    def _bearer(self, row: Record, key: ContactKey, *, replaced: bool) -> Bearer:
        link, identity = row.link, self._identity(row)
        day = (link.snapshot.ordered_on or link.since.date()) if link else self._today
        born = identity.birth_date
        is_child = bool(born) and age_on(date.fromisoformat(born), day) < ADULT_YEARS
        proven = bool(link and key in link.snapshot.identifier_keys)
        role = row.person.role
        return Bearer(self.who(row), row.key, role, row.leads, identity, is_child, replaced, proven)
