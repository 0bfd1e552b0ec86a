"""What a reader leaves in the store: entries in the access log, and the case that it has open."""

from contextlib import AbstractContextManager
from typing import Protocol, runtime_checkable

from dedup.application.ports.store import UnitOfWork


@runtime_checkable
class TakesNotes(Protocol):
    """A store that takes a reader's notes without waiting for its writer."""

    def noting(self) -> AbstractContextManager[UnitOfWork]:
        """Open a transaction that may write only to `access_log` and `open_cases`.

        An entry in the access log is always kept, though it may be listed only once the writer is
        done. A change to the open cases may be dropped while the writer is busy.
        """
