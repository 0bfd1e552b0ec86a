"""Removes the change feed's old entries."""

from datetime import timedelta
from itertools import takewhile

from dedup.application.queries.changes import cursor_of
from dedup.application.transaction import Writer
from dedup.domain.errors import BadInput

_BATCH = 20_000
_MOST_DAYS = 36_500


def prune_changes(writer: Writer, days: int) -> int:
    """Remove the entries that are over some days old, in batches, and return how many went."""
    if not 0 <= days <= _MOST_DAYS:
        raise BadInput(f"Give the days to keep as a number from 0 to {_MOST_DAYS}.")
    oldest_kept, removed = writer.clock() - timedelta(days=days), 0
    while True:
        with writer.transaction(skip_rules_check=True) as tx:
            entries = tx.uow.feed.starting_at(0, _BATCH)
            old = list(takewhile(lambda entry: entry.at < oldest_kept, entries))
            if not old:
                return removed
            tx.uow.feed.remove_up_to(old[-1].position)
            tx.uow.state.change(feed_pruned_to=cursor_of(old[-1]))
            tx.commit()
        removed += len(old)
