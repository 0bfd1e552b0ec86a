"""Decides which of a person's contacts are theirs alone, and so go when they do."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Set
from typing import Literal, NamedTuple, TypeAlias

from dedup.application.privacy.records import Record, Surroundings
from dedup.application.privacy.subjects import MOST_HOLDERS, Holdings
from dedup.domain.matching.blocking import is_overused
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.identifiers import HashedNumber
from dedup.domain.privacy.contacts import contact_in, contact_keys

# Theirs alone; another person's as orderer; on another's orders without them; an agency's.
Ownership: TypeAlias = Literal["own", "orderer", "elsewhere", "agency"]


class Verdict(NamedTuple):
    ownership: Ownership
    # The other people's records that carry the contact, now or as a replaced one.
    carriers: list[Record]


class ContactOwners:
    """Judges the contacts of some people, in a few statements however many they are."""

    def __init__(self, near: Surroundings, matcher: Matcher, people: Collection[Holdings]) -> None:
        self._near, self._matcher = near, matcher
        leaving = {record for held in people for record in held.records}
        keys = {key for record in leaving for key in record.contact_keys(matcher)}
        holders = near.uow.match_keys.holders(keys, MOST_HOLDERS)
        self._agencies = {contact_in(key) for key, some in holders.items() if is_overused(some)}
        identities = {
            identity
            for key, some in holders.items()
            if contact_in(key) not in self._agencies
            for identity in some
        }
        others = set(near.stored([link.key for link in near.uow.links.with_identities(identities)]))
        for order_id in {order_id for held in people for order_id in held.order_ids}:
            others.update(near.on(order_id))
        others.update(record for held in people for record in held.doubtful)
        self._carriers: dict[str, list[Record]] = defaultdict(list)
        for record in others - leaving:
            for contact in set(map(contact_in, record.contact_keys(matcher))):
                self._carriers[contact].append(record)

    def of(self, held: Holdings) -> dict[str, Verdict]:
        """Judge each contact that is on any of one person's records."""
        keys = {key for record in held.records for key in record.contact_keys(self._matcher)}
        links = [record.link for record in held.records if record.link]
        # Matching may have found that a number is theirs, on whoever's rows it was copied.
        proven = {key for link in links for key in link.snapshot.identifier_keys}
        misplaced = set(self._misplaced_numbers(held, proven))
        proven |= misplaced
        their_orders, verdicts = held.order_ids, {}
        for contact in sorted(misplaced.union(map(contact_in, keys))):
            carriers = self._carriers.get(contact, [])
            ownership = self._ownership(contact, carriers, their_orders, contact in proven)
            verdicts[contact] = Verdict(ownership, carriers)
        return verdicts

    def _misplaced_numbers(self, held: Holdings, proven: Set[str]) -> Iterator[str]:
        """Yield the numbers on fellow travellers' rows that give this person's date and gender."""
        described = {row.link.snapshot.identity[2:] for row in held.records if row.link}
        key_of = self._matcher.identifiers.key_of
        for fellow in (row for order_id in held.order_ids for row in self._near.on(order_id)):
            counted = fellow.link.snapshot.identifier_keys if fellow.link else ()
            for name, text in (fellow.person.identifiers or {}).items():
                number = HashedNumber.parse(text)
                if (
                    number
                    and (number.gender, number.birth_date) in described
                    and name in self._matcher.identifiers.by_name
                    and key_of(name, number.hash) not in counted
                    # If they have their own, this one is a twin's.
                    and not any(key.startswith(key_of(name, "")) for key in proven)
                ):
                    yield key_of(name, number.hash)

    def _ownership(
        self, contact: str, carriers: list[Record], their_orders: set[str], proven: bool
    ) -> Ownership:
        if contact in self._agencies:
            return "agency"
        users = [record for record in carriers if self._uses(record, contact, proven)]
        if any(record.leads for record in users):
            return "orderer"
        return "elsewhere" if any(r.key.order_id not in their_orders for r in users) else "own"

    def _uses(self, record: Record, contact: str, proven: bool) -> bool:
        if proven:
            return bool(record.link and contact in record.link.snapshot.identifier_keys)
        return contact in map(contact_in, contact_keys(record.person, self._matcher))
