"""Sends even a handful of orders down the bulk path, in many small parts."""

from contextlib import contextmanager

import pytest

from dedup.adapters.files.orders import chunks
from dedup.application.bulk import parts
from dedup.application.intake import taking


@contextmanager
def in_bulk(links_a_task=2):
    """A load that would fall back to batches fails the test instead."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(taking, "BATCH_PEOPLE", 0)
        patch.setattr(taking, "_BULK_SHARE", 0)
        patch.setattr(taking.log, "warning", lambda *_, extra: pytest.fail(extra["cause"]))
        patch.setattr(parts, "LINKS_PER_TASK", links_a_task)
        patch.setattr(chunks, "ROWS_A_CHUNK", links_a_task)
        yield
