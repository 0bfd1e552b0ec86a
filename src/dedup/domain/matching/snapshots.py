"""Makes the snapshots of one order's people."""

from collections.abc import Iterable
from datetime import date
from itertools import combinations

from dedup.domain.matching.companions import party_of
from dedup.domain.matching.matcher import Matcher
from dedup.domain.model.links import Identity, Snapshot
from dedup.domain.model.orders import Person


class SnapshotFactory:
    """Lives for one batch, in which equal identities are shared to save memory."""

    def __init__(self, matcher: Matcher, today: date) -> None:
        self._matcher = matcher
        self._today = today.isoformat()
        self._identities: dict[tuple[str, ...], Identity] = {}

    def identify(self, people: Iterable[Person]) -> tuple[list[Snapshot], list[tuple[Person, str]]]:
        """Return the snapshots, and the skipped people with their reasons."""
        normaliser, identities = self._matcher.normaliser, self._identities
        found: list[tuple[Person, Identity]] = []
        skipped = []
        accounts = {}
        for person in people:
            fields = normaliser.key_fields(person)
            identity = identities.get(fields)
            if identity is None:
                checked = normaliser.identity_from(fields, self._today)
                if isinstance(checked, str):
                    skipped.append((person, checked))
                    continue
                identity = identities[checked] = checked
            found.append((person, identity))
            if person.lde_id and (account := normaliser.lde_id(person)):
                accounts[person.id] = account
        if len(accounts) > 1:
            stamped = self._stamped_on_several(accounts, found)
            accounts = {key: one for key, one in accounts.items() if one not in stamped}
        party, contacts_of = party_of(found), normaliser.contacts
        return [
            Snapshot(person, identity, contacts_of(person), accounts.get(person.id), party)
            for person, identity in found
        ], skipped

    def _stamped_on_several(
        self, accounts: dict[str, str], people: list[tuple[Person, Identity]]
    ) -> set[str]:
        """Shops copy the orderer's LDE id onto the whole family."""
        holders: dict[str, set[Identity]] = {}
        for person, identity in people:
            if person.id in accounts:
                holders.setdefault(accounts[person.id], set()).add(identity)
        compare = self._matcher.comparer.compare
        return {
            lde_id
            for lde_id, identities in holders.items()
            if any(compare(a, b).maybe_other_person for a, b in combinations(identities, 2))
        }
