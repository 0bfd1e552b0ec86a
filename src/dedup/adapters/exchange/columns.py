"""A source's columns, in terms that are the same on every engine."""

from enum import Enum, auto
from typing import Any, NamedTuple

import attrs
import sqlalchemy as sa


class Kind(Enum):
    TEXT = auto()
    INTEGER = auto()
    FLOAT = auto()
    AMOUNT = auto()
    BOOLEAN = auto()
    UUID = auto()
    DATE = auto()
    LOCAL_TIME = auto()
    INSTANT = auto()
    JSON = auto()
    OTHER = auto()


TIMES = (Kind.DATE, Kind.LOCAL_TIME, Kind.INSTANT)


class Declared(NamedTuple):
    """A column as the database describes it."""

    name: str
    kind: Kind
    # The declared decimal places of an amount, which SQLite does not keep in the value.
    scale: int = 0


@attrs.frozen(eq=False)
class Column:
    """A column of a table or a query, ready for use in a statement."""

    name: str
    kind: Kind
    scale: int
    sql: sa.ColumnElement[Any]


def quoted_column(name: str) -> sa.ColumnClause[Any]:
    return sa.column(sa.quoted_name(name, quote=True))
