"""Tells a database that is down or misconfigured from one that refuses some rows.

Rows are blamed only for the errors listed as theirs. Any other error is an outage, which holds
orders back and says so, where a wrong guess the other way would make dead letters of them all.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import Any

import sqlalchemy as sa

from dedup.domain.errors import DedupError, Refused, Unavailable, WrongAddress, WrongLayout
from dedup.domain.phrases import Phrase, phrase


class Locked(Unavailable):
    """Another transaction holds what this one needs. Trying again at once may work."""


class _Fault(Enum):
    ROWS = auto()
    LAYOUT = auto()
    LOGIN = auto()
    LOCK = auto()
    TIMEOUT = auto()
    SILENCE = auto()
    DISK_FULL = auto()
    OUTAGE = auto()


# By SQLSTATE, or else by its class, which is the first two characters.
_SQLSTATES = {
    # A trigger, a subquery with several rows, a value, a constraint, a view's check, a size limit,
    # and an exception in a function.
    **dict.fromkeys(("09", "21", "22", "23", "27", "44", "54", "38", "39", "P0"), _Fault.ROWS),
    # No such schema; no such table or column, or no privilege.
    **dict.fromkeys(("3F", "42"), _Fault.LAYOUT),
    **dict.fromkeys(("55P03", "40P01"), _Fault.LOCK),
    "57014": _Fault.TIMEOUT,
    "53100": _Fault.DISK_FULL,
}
_SQLITE_CODES = {sqlite3.SQLITE_BUSY: _Fault.LOCK, sqlite3.SQLITE_FULL: _Fault.DISK_FULL}
_SQLITE_LAYOUT_FAULT = re.compile(
    "^no such|has no column|syntax error$|^unrecognized token|^incomplete input|^ambiguous column"
    "|^SELECTs to the left|^wrong number of arguments|one statement at a time"
)
# MariaDB and MySQL give most errors one general SQLSTATE, so these are their own numbers.
_MARIADB_CODES = {
    # A subquery with several rows, a value out of range or malformed, a function's own exception.
    **dict.fromkeys((1242, 1264, 1292, 1300, 1365, 1366, 1367, 1406, 1644, 1690), _Fault.ROWS),
    # On MySQL also malformed JSON, and bytes that a column's character set cannot hold.
    **dict.fromkeys((3140, 3141, 3146, 3156, 3854), _Fault.ROWS),
    # An unknown or ambiguous name, bad syntax, a missing privilege, a view that no longer works.
    **dict.fromkeys((1046, 1052, 1054, 1060, 1064, 1142, 1143, 1146, 1222), _Fault.LAYOUT),
    **dict.fromkeys((1248, 1267, 1270, 1271, 1305, 1345, 1356, 1370, 1449), _Fault.LAYOUT),
    **dict.fromkeys((1044, 1045, 1049, 1130, 1698), _Fault.LOGIN),
    # 1412: the table was truncated or rebuilt after the transaction began.
    **dict.fromkeys((1205, 1213, 1412), _Fault.LOCK),
    **dict.fromkeys((1969, 3024), _Fault.TIMEOUT),
    **dict.fromkeys((1021, 1114), _Fault.DISK_FULL),
}
# Messages about bad data quote it: invalid input syntax for type date: "Kowalski".
_QUOTED_VALUE = re.compile(r""":? ["'].*""")
# A failure to connect to PostgreSQL carries no SQLSTATE.
_TURNED_AWAY = re.compile("FATAL: .*(does not exist|authentication failed|pg_hba)|no password")


@contextmanager
def explaining_failures(database: Phrase) -> Iterator[None]:
    """Turn driver errors into one line, without the statement, its values or a password."""
    try:
        yield
    except sa.exc.TimeoutError:
        raise Unavailable(
            phrase(
                "database_busy",
                "All connections to the {database} are busy. Try again.",
                database=database,
            )
        ) from None
    except Exception as error:
        cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
        # Every driver has its own base class, and importing one only to ask would be slow.
        bases = {base.__module__.partition(".")[0] for base in type(cause).__mro__}
        for driver in bases & _DIAGNOSES.keys():
            raise _explained(*_DIAGNOSES[driver](cause), database) from None
        raise


def locked(database: Phrase) -> Locked:
    return Locked(
        phrase(
            "database_locked",
            "Cannot use the {database}: another transaction keeps it locked. "
            "Try again, or end that transaction.",
            database=database,
        )
    )


def no_answer(database: Phrase) -> Phrase:
    return phrase(
        "database_silent",
        "Cannot use the {database}: it does not answer. Check the address, and that the database "
        "is not frozen, locked or overloaded.",
        database=database,
    )


def _diagnose_sqlite(error: Any) -> tuple[_Fault, str]:
    reason = _first_line(error)
    if _SQLITE_LAYOUT_FAULT.search(reason):
        return _Fault.LAYOUT, reason
    if reason.startswith("Could not decode"):
        return _Fault.OUTAGE, _QUOTED_VALUE.sub("", reason)
    # A view or a query can fail on one row in these two ways.
    if reason in ("malformed JSON", "integer overflow"):
        return _Fault.ROWS, reason
    if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):
        return _SQLITE_CODES.get(
            getattr(error, "sqlite_errorcode", 0) & 0xFF, _Fault.OUTAGE
        ), reason
    return _Fault.ROWS, reason


def _diagnose_postgresql(error: Any) -> tuple[_Fault, str]:
    reason, state = _first_line(error), error.diag.sqlstate
    if state:
        fault = _SQLSTATES.get(state) or _SQLSTATES.get(state[:2], _Fault.OUTAGE)
        return fault, _QUOTED_VALUE.sub("", reason) if state.startswith("22") else reason
    if type(error).__name__ in ("Silence", "ConnectionTimeout"):
        return _Fault.SILENCE, reason
    if _TURNED_AWAY.search(reason):
        return _Fault.LOGIN, reason
    # With no answer from the server, these two come of a value or an option that cannot be sent.
    unsent = type(error).__name__ in ("DataError", "ProgrammingError")
    return _Fault.ROWS if unsent else _Fault.OUTAGE, reason


def _diagnose_mariadb(error: Any) -> tuple[_Fault, str]:
    number, text = error.args if len(error.args) == 2 else (0, error)
    fault, reason = _MARIADB_CODES.get(number, _Fault.OUTAGE), _first_line(text)
    return fault, _QUOTED_VALUE.sub("", reason) if fault is _Fault.ROWS else reason


_DIAGNOSES = {
    "sqlite3": _diagnose_sqlite,
    "psycopg": _diagnose_postgresql,
    "psycopg2": _diagnose_postgresql,
    "pymysql": _diagnose_mariadb,
}


def _first_line(error: object) -> str:
    return str(error).partition("\n")[0].rstrip(".")


def _explained(fault: _Fault, reason: str, database: Phrase) -> DedupError:
    facts = {"database": database, "reason": reason}
    match fault:
        case _Fault.ROWS:
            return Refused(
                phrase("rows_refused", "The {database} refused the rows: {reason}.", **facts)
            )
        case _Fault.LAYOUT:
            return WrongLayout(
                phrase(
                    "database_not_as_expected",
                    "The {database} is not as expected: {reason}. "
                    "Check the settings and the role's privileges; `dedup doctor` tests them.",
                    **facts,
                )
            )
        case _Fault.LOCK:
            return locked(database)
        case _Fault.SILENCE:
            return Unavailable(no_answer(database))
        case _Fault.TIMEOUT:
            return Unavailable(
                phrase(
                    "database_timeout",
                    "Cannot use the {database}: {reason}. Look for a long transaction or a "
                    "missing index there, or raise the time-out in the settings.",
                    **facts,
                )
            )
        case _Fault.DISK_FULL:
            return Unavailable(
                phrase(
                    "disk_full",
                    "Cannot use the {database}: its disk is full ({reason}). "
                    "Free some space, and the work goes on from where it stopped.",
                    **facts,
                )
            )
    return (WrongAddress if fault is _Fault.LOGIN else Unavailable)(
        phrase(
            "database_down",
            "Cannot use the {database}: {reason}. Check the address and that the database is up.",
            **facts,
        )
    )
