"""`Deduplicator.privacy`: what is held on a person, their erasure, and who has seen it.

`operator` says who acts, for the record. A change reaches analytics at the next `process()`, or
through the runner.
"""

from collections.abc import Callable, Collection
from datetime import date, datetime

import attrs

from dedup.application.ports.records import Access
from dedup.application.privacy import journal
from dedup.application.privacy.access_log import read_access_log
from dedup.application.privacy.dossiers import Dossier
from dedup.application.privacy.erasure_scope import ErasureReport
from dedup.application.privacy.exported_data import DoubtfulText
from dedup.application.privacy.journal import Journal
from dedup.application.privacy.privacy import Choices, Privacy
from dedup.application.privacy.retention import Expiry, Retention
from dedup.application.privacy.sessions import Sessions
from dedup.application.privacy.stored_data import DataCleaning, clean_order_data
from dedup.application.privacy.subjects import Subject
from dedup.application.summary import Progress, silently
from dedup.application.transaction import Writer
from dedup.domain.model.orders import LinkKey
from dedup.domain.privacy.erasures import Erasure
from dedup.entrypoints.library.arguments import LIBRARY, NO_LIMIT, Link


@attrs.frozen
class PrivacyDesk:
    """A `subject` is a customer's id, or the link of a skipped person."""

    _writer: Writer
    _privacy: Privacy
    _named_columns: Collection[str]

    def view(self, subject: int | Link, *, operator: str = LIBRARY) -> Dossier:
        """Return a person's records as an operator sees them, and put the viewing on record."""
        return self._privacy.view(_subject(subject), operator)

    def export(
        self, subject: int | Link, *, operator: str = LIBRARY, include: Collection[str] = ()
    ) -> Dossier:
        """Return all of a person's records and nobody else's data, to be handed over to them.

        `include` has the ids of those `doubtful_texts` that the officer has found to be theirs.
        """
        return self._privacy.export(_subject(subject), operator, _texts(include))

    def doubtful_texts(self, subject: int | Link, *, operator: str = LIBRARY) -> list[DoubtfulText]:
        """List the order data that `export` holds back, since it may be about someone else."""
        return self._privacy.doubtful_texts(_subject(subject), operator)

    def preview_erasure(
        self, subject: int | Link, *, keep: Collection[str] = (), remove: Collection[str] = ()
    ) -> ErasureReport:
        """Say which records, contacts and order data `erase` would take."""
        return self._privacy.preview(_subject(subject), _choices(keep, remove))

    def erase(
        self,
        subject: int | Link,
        *,
        operator: str = LIBRARY,
        keep: Collection[str] = (),
        remove: Collection[str] = (),
        seen: str | None = None,
    ) -> ErasureReport:
        """Erase a person for good: no later edit of their orders brings them back.

        `keep` and `remove` name contacts of theirs that are to stay on the other people's rows, or
        to leave them, against what the preview proposes. With a preview's `fingerprint` as `seen`,
        nothing is erased if the records have changed since.
        """
        return self._privacy.erase(_subject(subject), operator, _choices(keep, remove), seen)

    def is_erased(self, subject: int | Link) -> bool:
        """Say whether a customer has been erased, or the person who is in a seat now."""
        return self._privacy.is_erased(_subject(subject))

    def past_erasure(self, subject: int | Link, at: datetime | None = None) -> ErasureReport | None:
        """Return `erased` and `related` of an erasure that was done, or None if there was none.

        Of several from one seat it is the one done `at` that time, or else the latest.
        """
        return self._privacy.past_erasure(_subject(subject), at)

    def expire(
        self,
        years: int,
        *,
        column: str | None = None,
        dry_run: bool = False,
        operator: str = LIBRARY,
        progress: Progress = silently,
        confirm: Callable[[Expiry], bool] | None = None,
    ) -> Expiry:
        """Erase everyone whose latest order is over so many years old, in batches.

        An order's date is its `ordered_at`, else its `modified_at`; or, with `column`, the latest
        date in that column of its data. If anyone is due, `confirm` is asked with the counts.
        Only those who were counted are erased, and nobody if it says no.
        """
        retention = Retention(self._writer)
        due = retention.due(years, column)
        if dry_run or not due.subjects:
            return due.counts
        result = attrs.evolve(due.counts, customers=0, skipped=0)
        if confirm is None or confirm(due.counts):
            for done, totals in retention.expire(due, operator):
                result = totals
                progress("Erasing", done / len(due.subjects))
            retention.note_done()
        return result

    def clean_order_data(
        self,
        *,
        keep: Collection[str] = (),
        dry_run: bool = False,
        operator: str = LIBRARY,
        progress: Progress = silently,
    ) -> DataCleaning:
        """Remove the stored order data that a source or a file would not let in.

        The columns that the settings name stay, and so do those in `keep`.
        """
        named = {*self._named_columns, *_texts(keep)}
        return clean_order_data(self._writer, named, operator, progress, dry_run=dry_run)

    def seat_blocks(self) -> list[Erasure]:
        """List the erasures of the first release, which keep everyone out of their seats."""
        return self._privacy.seat_blocks()

    def lift(self, link: Link, *, operator: str = LIBRARY) -> None:
        """Open a blocked seat. Whoever the order has there arrives when it is next read."""
        self._privacy.lift(LinkKey(*link), operator)

    def record(self, action: str, subject: str, *, operator: str = LIBRARY) -> None:
        """Put on record that personal data was shown in another way. Name people by id."""
        self._privacy.record(operator, action, subject)

    def access_log(
        self,
        offset: int = 0,
        limit: int = NO_LIMIT,
        *,
        person: int | Link | None = None,
        operator: str | None = None,
        action: str | None = None,
        since: date | None = None,
        until: date | None = None,
    ) -> list[Access]:
        """List who saw whom, newest first. `operator` may be part of a name, in any case."""
        return read_access_log(
            self._writer,
            offset,
            limit,
            person=None if person is None else _subject(person),
            operator=operator,
            action=action,
            since=since,
            until=until,
        )

    def journal(self) -> Journal:
        """Return the erasures and the decisions, which hold no names, contacts or notes."""
        return journal.export_journal(self._writer)

    def replay(self, saved: Journal) -> int:
        """Apply a journal to a restored store, and return how many entries were news."""
        return journal.replay_journal(self._writer, saved)

    @property
    def sessions(self) -> Sessions:
        """The record of who has signed out of the console."""
        return Sessions(self._writer)


def _subject(subject: int | Link) -> Subject:
    return subject if isinstance(subject, int) else LinkKey(*subject)


def _choices(keep: Collection[str], remove: Collection[str]) -> Choices:
    return Choices(_texts(keep), _texts(remove))


def _texts(texts: Collection[str]) -> Collection[str]:
    # Text is a collection too, of letters.
    return [texts] if isinstance(texts, str) else texts
