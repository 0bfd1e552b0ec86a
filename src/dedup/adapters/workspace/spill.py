"""A spool on disk. SQLite does the spilling and the sorting."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from dedup.domain.errors import Unavailable
from dedup.domain.phrases import phrase

_SET_UP = """
    PRAGMA page_size = 16384;
    PRAGMA cache_size = -8192;
    PRAGMA journal_mode = OFF;
    PRAGMA secure_delete = OFF;
    CREATE TABLE spool (key, nonce, sealed);
"""


class SqliteSpool:
    """Its items are encrypted with a key that exists only in this process's memory."""

    def __init__(self) -> None:
        self._cipher, self._nonces = AESGCM(AESGCM.generate_key(128)), count()
        with _explained():
            # SQLite would take another folder without a word.
            if (folder := os.environ.get("TMPDIR")) and not _is_writable(folder):
                raise sqlite3.OperationalError("TMPDIR is no folder that this user can write to")
            # SQLite makes the file only once the cache is full, for its owner alone, and unlinks
            # it at once. So even after a kill nothing is left.
            self._database = sqlite3.connect("", check_same_thread=False)
            self._database.executescript(_SET_UP)

    def put(self, items: Iterable[tuple[int | bytes, bytes]]) -> None:
        nonces = (number.to_bytes(12) for number in self._nonces)
        rows = [
            (key, nonce, self._cipher.encrypt(nonce, item, None))
            for (key, item), nonce in zip(items, nonces, strict=False)
        ]
        with _explained():
            self._database.executemany("INSERT INTO spool VALUES (?, ?, ?)", rows)

    def get(self, key: int) -> list[bytes]:
        return list(self._read("WHERE key = ? ORDER BY rowid", key))

    def in_order(self) -> Iterator[bytes]:
        return self._read("ORDER BY key, rowid")

    def close(self) -> None:
        self._database.close()

    def _read(self, which: str, *values: object) -> Iterator[bytes]:
        with _explained():
            # Sorting once is quicker than keeping an index up to date.
            self._database.execute("CREATE INDEX IF NOT EXISTS by_key ON spool (key)")
            query = f"SELECT nonce, sealed FROM spool {which}"
            for nonce, sealed in self._database.execute(query, values):
                yield self._cipher.decrypt(nonce, sealed, None)


def _is_writable(folder: str) -> bool:
    return Path(folder).is_dir() and os.access(folder, os.W_OK | os.X_OK)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise Unavailable(
            phrase(
                "spill_failed",
                "Cannot use a temporary file: {cause}. A large job needs about 1 GB for each "
                "million people. Free some space, or name another folder in TMPDIR.",
                cause=str(error),
            )
        ) from None
