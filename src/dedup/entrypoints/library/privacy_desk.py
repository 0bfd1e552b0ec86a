"""`Deduplicator.privacy`: what is held on a person, and their erasure.

`operator` says who acts, for the record. A change reaches analytics at the next `process()`, or
through the runner.
"""

import attrs

from dedup.application.ports.records import Access
from dedup.application.privacy import journal
from dedup.application.privacy.dossiers import Dossier
from dedup.application.privacy.erasure_scope import ErasureReport
from dedup.application.privacy.journal import Journal
from dedup.application.privacy.privacy import Privacy, Subject
from dedup.application.transaction import Writer
from dedup.domain.model.orders import LinkKey
from dedup.entrypoints.library.arguments import LIBRARY, NO_LIMIT, Link


@attrs.frozen
class PrivacyDesk:
    """A `subject` is a customer's id, or the link of a skipped person."""

    _writer: Writer
    _privacy: Privacy

    def view(self, subject: int | Link, *, operator: str = LIBRARY) -> Dossier:
        """All that is held on a person, with the viewing put on record."""
        return self._privacy.show(_subject(subject), operator, "view")

    def export(self, subject: int | Link, *, operator: str = LIBRARY) -> Dossier:
        """As `view`, but on record as handed over."""
        return self._privacy.show(_subject(subject), operator, "export")

    def preview_erasure(self, subject: int | Link) -> ErasureReport:
        return self._privacy.preview(_subject(subject))

    def erase(self, subject: int | Link, *, operator: str = LIBRARY) -> ErasureReport:
        """For good: no later edit of those orders brings the person back."""
        return self._privacy.erase(_subject(subject), operator)

    def record(self, action: str, subject: str, *, operator: str = LIBRARY) -> None:
        """Put on record that personal data was shown in another way. Name people by id."""
        self._privacy.record(operator, action, subject)

    def access_log(self, offset: int = 0, limit: int = NO_LIMIT) -> list[Access]:
        """Newest first."""
        with self._writer.reading() as uow:
            return uow.access_log.newest(offset, limit)

    def journal(self) -> Journal:
        """Erasures and decisions, without personal data."""
        return journal.export_journal(self._writer)

    def replay(self, saved: Journal) -> int:
        """Apply a journal to a restored store, and return how many entries were news."""
        return journal.replay_journal(self._writer, saved)


def _subject(subject: int | Link) -> Subject:
    return subject if isinstance(subject, int) else LinkKey(*subject)
