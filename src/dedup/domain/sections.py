"""Checks the values in a section of the settings against its annotations.

The same check serves `Settings(...)`, the file and the environment. No complaint repeats a value,
because a password can be pasted under any key.
"""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from types import NoneType, UnionType
from typing import (
    Any,
    Literal,
    TypeAlias,
    TypeVar,
    Union,
    get_args,
    get_origin,
)

import attrs
import msgspec

from dedup.domain.errors import BadInput

T = TypeVar("T")
# A setting's name, section by section: ("scan", "batch_orders").
Key: TypeAlias = tuple[str, ...]

# The `metadata` of a number that may be infinite, such as a limit that never applies.
MAY_BE_INFINITE = {"may_be_infinite": True}

_EXPECTED: dict[object, str] = {
    str: "text in quotes",
    bool: "true or false, without quotes",
    int: "a whole number, such as 5, without quotes",
    float: "a number, such as 2.5, without quotes",
    tuple[str, ...]: 'a list of quoted texts, such as ["a", "b"]',
    tuple[tuple[str, ...], ...]: 'a list of lists, such as [["a", "b"], ["c", "d"]]',
    Mapping[str, tuple[str, ...]]: 'a table of lists, such as { "a" = ["b", "c"] }',
    Mapping[str, str]: 'a table of texts, such as { "a" = "b" }',
}
_A_SECTION = "a [section] with keys of its own"


class Unset:
    """Marks a default that nobody gave. It equals the plain value, but the store's own wins."""

    __slots__ = ()


class _UnsetText(Unset, str):
    __slots__ = ()


class _UnsetList(Unset, tuple[Any, ...]):
    __slots__ = ()


class _UnsetTable(Unset, dict[str, Any]):
    __slots__ = ()


UNSET_LIST: Any = _UnsetList()
UNSET_TABLE: Any = _UnsetTable()


def unset(default: str) -> Any:
    """Return a text setting's default, marked as not given."""
    return _UnsetText(default)


class WrongSetting(BadInput, ValueError):
    """A complaint about one key. A validator names the key within its own section."""

    def __init__(self, key: str | Key, complaint: str) -> None:
        super().__init__(key, complaint)
        self.key = (key,) if isinstance(key, str) else key
        self.complaint = complaint

    def __str__(self) -> str:
        return f"{'.'.join(self.key)} {self.complaint}"


class UnknownSetting(WrongSetting):
    """The section has no such key."""


def checked(_: type, fields: list[Any]) -> list[Any]:
    """Make a class's fields raise `WrongSetting` for a wrong value.

    Declare each section with `@attrs.frozen(field_transformer=checked)`.
    """
    return [field if field.inherited else _checked(field) for field in fields]


def section_from(table: Mapping[str, Any], cls: type[T]) -> T:
    """Build a section, and those inside it, from a table such as TOML's."""
    fields = attrs.fields_dict(cls)  # type: ignore[arg-type]
    for name in sorted(map(str, table.keys() - fields.keys())):
        raise UnknownSetting(name, "is not a setting.")
    for name, field in fields.items():
        if field.default is attrs.NOTHING and name not in table:
            raise WrongSetting(name, "is missing. Give it a value.")
    return cls(**table)


def without_none(kind: Any) -> Any:
    """`str | None` gives `str`."""
    if get_origin(kind) in (Union, UnionType):
        (kind,) = set(get_args(kind)) - {NoneType}
    return kind


def named_section(kind: Any) -> type | None:
    """The class of the sections in a `Mapping[str, ...]`, as in `[sources.NAME]`; else None."""
    return (
        get_args(kind)[1] if get_origin(kind) is Mapping and attrs.has(get_args(kind)[1]) else None
    )


def _checked(field: Any) -> Any:
    return field.evolve(
        converter=partial(_convert, field),
        validator=field.validator and partial(_validate, field.validator),
    )


def _convert(field: Any, value: object) -> object:
    """Return the value as the field's type. The field's own converter goes first."""
    kind = without_none(field.type)
    if isinstance(value, Unset) or (value is None and kind is not field.type):
        return value
    with _under(field.name):
        try:
            value = _as_kind(field.converter(value) if field.converter else value, kind)
        except WrongSetting:
            raise
        except (TypeError, ValueError, msgspec.ValidationError):
            raise WrongSetting((), f"must be {_expected(kind)}.") from None
        if isinstance(value, float) and not math.isfinite(value):
            _require(value > 0 and "may_be_infinite" in field.metadata, _expected(kind))
    return value


def _as_kind(value: Any, kind: Any) -> object:
    if attrs.has(kind):
        _require(isinstance(value, kind | Mapping), _A_SECTION)
        return value if isinstance(value, kind) else section_from(value, kind)
    if inner := named_section(kind):
        _require(isinstance(value, Mapping), _A_SECTION)
        sections = {}
        for name in value:
            with _under(msgspec.convert(name, str)):
                sections[name] = _as_kind(value[name], inner)
        return sections
    return msgspec.convert(_plain(value), kind)


def _plain(value: object) -> object:
    """Accept what a program may well pass: a Path for text, 1e7 for 10000000, any iterable."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, float):
        return int(value) if value.is_integer() else float(value)
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(map(_plain, value))
    return value


def _validate(validator: Callable[..., None], owner: object, field: Any, value: object) -> None:
    try:
        validator(owner, field, value)
    except BadInput:
        raise
    except ValueError as error:
        # attrs says "'attempts' must be >= 1: 0", with the value last.
        bound = str(error).partition(f"'{field.name}' ")[2].partition(":")[0]
        raise WrongSetting(field.name, f"{bound or 'has a value that cannot be used'}.") from None


@contextmanager
def _under(name: str) -> Iterator[None]:
    """Put `name` before the key of any complaint."""
    try:
        yield
    except WrongSetting as error:
        raise type(error)((name, *error.key), error.complaint) from None


def _require(holds: bool, expected: str) -> None:
    if not holds:
        raise WrongSetting((), f"must be {expected}.")


def _expected(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return " or ".join(f'"{choice}"' for choice in get_args(kind))
    return _EXPECTED.get(kind, "of the kind that docs/settings.md shows")
