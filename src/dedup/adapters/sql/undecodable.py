"""Reads rows that other programs wrote, in which text may not be UTF-8.

Such a value is never passed off as text: with its bad bytes replaced, Żak and Łak would be equal.
"""

import re
import sqlite3
from typing import Any, NamedTuple

import sqlalchemy as sa

from dedup.adapters.sql.bulk import fetch_rows
from dedup.adapters.sql.database import driver_connection

_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_SPELT_BYTE = re.compile("\ufffd([89a-f][0-9a-f])")


class Undecodable(str):
    """Bytes that are not UTF-8, each bad one spelt as U+FFFD and two hexadecimal digits."""


class Fetched(NamedTuple):
    rows: list[tuple[Any, ...]]
    # The row and the position in it of every `Undecodable`.
    undecodable: list[tuple[tuple[Any, ...], int]]


def fetch_foreign_rows(connection: sa.Connection, query: sa.Executable) -> Fetched:
    """Read rows, and point out the values that are not UTF-8. PostgreSQL itself refuses those."""
    try:
        return Fetched(fetch_rows(connection, query), [])
    except (sqlite3.OperationalError, sa.exc.OperationalError) as error:
        if "Could not decode" not in str(error):
            raise
    # Decoding in Python costs a call for every value, so only a batch that needs it pays.
    driver = driver_connection(connection)
    strict, driver.text_factory = driver.text_factory, decoded
    try:
        return examined(fetch_rows(connection, query))
    finally:
        driver.text_factory = strict


def examined(rows: list[tuple[Any, ...]]) -> Fetched:
    return Fetched(
        rows,
        [(row, n) for row in rows for n, cell in enumerate(row) if type(cell) is Undecodable],
    )


def decoded(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        escaped = raw.decode(errors="surrogateescape")
        return Undecodable(_ESCAPED_BYTE.sub(lambda bad: f"\ufffd{ord(bad[0]) % 256:x}", escaped))


def undecodable_bytes(text: str) -> bytes | None:
    """Give the bytes that an `Undecodable` was made from, or None for any other text."""
    escaped = _SPELT_BYTE.sub(lambda spelt: chr(0xDC00 + int(spelt[1], 16)), text)
    return None if escaped == text else escaped.encode(errors="surrogateescape")
