"""The operator's parts of the `Deduplicator`: `review`, `privacy` and `dead_letters`.

A link is an `(order id, order person id)` pair. `operator` says who acts, for the record.
A change reaches analytics at the next `process()`, or through the runner.
"""

from collections.abc import Collection
from typing import TypeAlias

import attrs

from dedup.application.intake.dead_letters import DeadLetter
from dedup.application.ports.records import Access
from dedup.application.privacy import journal
from dedup.application.privacy.dossiers import Dossier
from dedup.application.privacy.journal import Journal
from dedup.application.privacy.privacy import ErasureReport, Subject
from dedup.domain.model.customers import Customer
from dedup.domain.model.decisions import Decision
from dedup.domain.model.orders import LinkKey
from dedup.entrypoints.library.container import Container

Link: TypeAlias = tuple[str, str]

NO_LIMIT = 2**31 - 1
_LIBRARY = "library"


@attrs.frozen
class ReviewDesk:
    """A method that decides returns the decision's number, which `undo` takes."""

    _parts: Container

    def queue(self, offset: int = 0, limit: int = NO_LIMIT) -> list[Customer]:
        """The flagged customers, most doubtful first."""
        with self._parts.writer().store.reading() as uow:
            return uow.customers.flagged(offset, limit)

    def count(self) -> int:
        """The length of the queue."""
        with self._parts.writer().store.reading() as uow:
            return len(uow.customers.flagged_ids())

    def decision(self, number: int) -> list[Decision]:
        """A row for each of its pairs; none for an unknown number."""
        with self._parts.writer().store.reading() as uow:
            return list(uow.decisions.numbered(number)) if 0 < number < 2**63 else []

    def confirm(self, customer_id: int, *, operator: str = _LIBRARY, note: str = "") -> int | None:
        """Accept a customer's flagged merges. None when there are none."""
        return self._parts.review().confirm(customer_id, operator, note)

    def same(self, a: Link, b: Link, *, operator: str = _LIBRARY, note: str = "") -> int:
        return self._parts.review().decide("same", LinkKey(*a), LinkKey(*b), operator, note)

    def different(self, a: Link, b: Link, *, operator: str = _LIBRARY, note: str = "") -> int:
        return self._parts.review().decide("different", LinkKey(*a), LinkKey(*b), operator, note)

    def detach(self, link: Link, *, operator: str = _LIBRARY, note: str = "") -> int:
        """Decide that one link is someone other than all the rest of its customer."""
        return self._parts.review().detach(LinkKey(*link), operator, note)

    def undo(self, decision: int | tuple[Link, Link], *, operator: str = _LIBRARY) -> None:
        """Withdraw a decision by its number, or by a pair of links that it covers."""
        if not isinstance(decision, int):
            decision = LinkKey(*decision[0]), LinkKey(*decision[1])
        self._parts.review().undo(decision, operator)

    def decisions(self, offset: int = 0, limit: int = NO_LIMIT) -> list[Decision]:
        """A row for each pair, newest first, lapsed and undone ones too."""
        with self._parts.writer().store.reading() as uow:
            return uow.decisions.newest(offset, limit)


@attrs.frozen
class PrivacyDesk:
    """A `subject` is a customer's id, or the link of a skipped person."""

    _parts: Container

    def view(self, subject: int | Link, *, operator: str = _LIBRARY) -> Dossier:
        """All that is held on a person, with the viewing put on record."""
        return self._parts.privacy().show(_subject(subject), operator, "view")

    def export(self, subject: int | Link, *, operator: str = _LIBRARY) -> Dossier:
        """As `view`, but on record as handed over."""
        return self._parts.privacy().show(_subject(subject), operator, "export")

    def preview_erasure(self, subject: int | Link) -> ErasureReport:
        return self._parts.privacy().preview(_subject(subject))

    def erase(self, subject: int | Link, *, operator: str = _LIBRARY) -> ErasureReport:
        """For good: no later edit of those orders brings the person back."""
        return self._parts.privacy().erase(_subject(subject), operator)

    def record(self, action: str, subject: str, *, operator: str = _LIBRARY) -> None:
        """Put on record that personal data was shown in another way. Name people by id."""
        self._parts.privacy().record(operator, action, subject)

    def access_log(self, offset: int = 0, limit: int = NO_LIMIT) -> list[Access]:
        """Newest first."""
        with self._parts.writer().store.reading() as uow:
            return uow.access_log.newest(offset, limit)

    def journal(self) -> Journal:
        """Erasures and decisions, without personal data."""
        return journal.export_journal(self._parts.writer())

    def replay(self, saved: Journal) -> int:
        """Apply a journal to a restored store, and return how many entries were news."""
        return journal.replay_journal(self._parts.writer(), saved)


@attrs.frozen
class DeadLetterDesk:
    _parts: Container

    def list(self, offset: int = 0, limit: int = NO_LIMIT) -> list[DeadLetter]:
        return self._parts.dead_letters().list(offset, limit)

    def retry(self, ids: Collection[int] | None = None) -> int:
        """Queue them again, or all of them. One from the source is read anew by the runner."""
        return self._parts.dead_letters().retry(ids)

    def discard(self, ids: Collection[int]) -> int:
        return self._parts.dead_letters().discard(ids)


def _subject(subject: int | Link) -> Subject:
    return subject if isinstance(subject, int) else LinkKey(*subject)
