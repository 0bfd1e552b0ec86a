"""Makes the snapshots of one order's people."""

from collections.abc import Sequence
from datetime import date, datetime

from dedup.domain.matching.companions import party_of
from dedup.domain.matching.identifiers import OrderIdentifiers, with_identifiers
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.trust import copied_fields
from dedup.domain.model.links import Identity, Snapshot
from dedup.domain.model.orders import Person


class SnapshotFactory:
    """Lives for one batch, in which equal identities are shared to save memory."""

    def __init__(self, matcher: Matcher, today: date) -> None:
        self._matcher = matcher
        self._today = today.isoformat()
        self._identities: dict[tuple[str, ...], Identity] = {}
        self._identifiers = OrderIdentifiers(
            matcher.identifiers, matcher.normaliser, matcher.comparer, self._today
        )

    def identify(
        self, people: Sequence[Person], ordered_at: datetime | None = None
    ) -> tuple[list[Snapshot], list[tuple[Person, str]]]:
        """Return the snapshots, and the skipped people with their reasons."""
        normaliser, identities = self._matcher.normaliser, self._identities
        found: list[tuple[Person, Identity]] = []
        skipped = []
        claims_of = self._identifiers.own(people)
        for person in people:
            fields = normaliser.key_fields(person)
            if person.id in claims_of:
                fields = self._identifiers.completed(fields, claims_of[person.id])
            identity = identities.get(fields)
            if identity is None:
                checked = normaliser.identity_from(fields, self._today)
                if isinstance(checked, str):
                    skipped.append((person, checked))
                    continue
                identity = identities[checked] = checked
            found.append((person, identity))
        party, contacts_of = party_of(found), normaliser.contacts
        copied = copied_fields(found, self._matcher.comparer).get
        day = ordered_at.date() if ordered_at else None
        snapshots = [
            Snapshot(
                person, identity, contacts_of(person), None, party, (), day, copied(person.id, 0)
            )
            for person, identity in found
        ]
        return with_identifiers(snapshots, claims_of), skipped
