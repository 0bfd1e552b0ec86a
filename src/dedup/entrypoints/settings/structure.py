"""Turns a TOML table into settings, strictly.

Left alone, cattrs coerces: "abc" becomes a list of three letters and `true` the number 1. No
message here repeats a value, because a password can be pasted under any key.
"""

import math
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

import attrs
import cattrs
from cattrs.errors import ClassValidationError, ForbiddenExtraKeysError, IterableValidationError
from cattrs.gen import make_dict_structure_fn

from dedup.adapters.exchange.layout import Genders, Roles, Statuses
from dedup.domain.errors import BadInput
from dedup.entrypoints.settings.keys import Key, keys_of, nearest_key

T = TypeVar("T")

_BOUND = re.compile(r"'(\w+)' (must be [<>]=? [\d.]+)")


class WrongSetting(BadInput):
    """A validator's complaint about `key`, which is named within the validator's own section."""

    def __init__(self, key: str, complaint: str) -> None:
        super().__init__(f"{key} {complaint}")


class _WrongType(Exception):
    """Holds what was expected."""


def structure(table: Mapping[str, Any], cls: type[T], origin: str) -> T:
    """`origin` is the file or the variable that an error blames."""
    try:
        return _converter().structure(table, cls)
    except ClassValidationError as errors:
        key, error = _first_of(errors)
        raise BadInput(f"{origin}: {_explain(key, error, cls)}") from None


def _first_of(error: Exception, key: Key = ()) -> tuple[Key, Exception]:
    if isinstance(error, IterableValidationError):
        return _first_of(error.exceptions[0], key)
    if isinstance(error, ClassValidationError):
        in_fields, in_whole = error.group_exceptions()
        if in_whole:
            return key, in_whole[0]
        inner, note = in_fields[0]
        return _first_of(inner, (*key, note.name))
    return key, error


def _explain(key: Key, error: Exception, cls: type) -> str:
    name = ".".join(key)
    section = f"{name}." if key else ""
    if isinstance(error, ForbiddenExtraKeysError):
        return _unknown((*key, min(error.extra_fields)), cls)
    if isinstance(error, _WrongType):
        if ((f"{name}_db",), str) in keys_of(cls):
            return f"{name} must be a section, [{name}]. Give the database as {name}_db."
        return f"{name} must be {error}."
    if isinstance(error, WrongSetting):
        return f"{section}{error}"
    if isinstance(error, BadInput):
        return str(error)
    if bound := _BOUND.match(str(error)):
        return f"{section}{bound[1]} {bound[2]}."
    return f"{name} has a value that cannot be used. See docs/settings.md."


def _unknown(wrong: Key, cls: type) -> str:
    right = nearest_key(wrong, cls)
    shown = ".".join(part if re.fullmatch(r"[\w .-]+", part) else "…" for part in wrong)
    advice = f"{shown} is not a setting. Did you mean {'.'.join(right)}?"
    if len(right) == 1 < len(wrong) and not attrs.has(dict(keys_of(cls))[right]):
        return f"{advice} It goes above the first [section]."
    return advice


@cache
def _converter() -> cattrs.Converter:
    converter = cattrs.Converter(forbid_extra_keys=True)

    def section(cls: type) -> Callable[[Any, Any], Any]:
        build: Callable[[Any, Any], Any] = make_dict_structure_fn(cls, converter)

        def hook(value: Any, _: Any) -> Any:
            _require(isinstance(value, dict), "a [section] with keys of its own")
            return build(_codes_as_text(value) if cls in (Statuses, Roles, Genders) else value, cls)

        return hook

    def sequence(value: Any, kind: Any) -> tuple[Any, ...]:
        item = get_args(kind)[0]
        if item is str:
            is_texts = isinstance(value, list) and all(isinstance(each, str) for each in value)
            _require(is_texts, 'a list of quoted texts, such as ["a", "b"]')
        else:
            is_lists = isinstance(value, list) and all(isinstance(each, list) for each in value)
            _require(is_lists, 'a list of lists, such as [["a", "b"], ["c", "d"]]')
        return tuple(converter.structure(each, item) for each in value)

    def mapping(value: Any, kind: Any) -> dict[str, Any]:
        is_lists = isinstance(value, dict) and all(isinstance(v, list) for v in value.values())
        _require(is_lists, 'a table of lists, such as { "a" = ["b", "c"] }')
        return {name: sequence(each, get_args(kind)[1]) for name, each in value.items()}

    converter.register_structure_hook_factory(attrs.has, section)
    converter.register_structure_hook_func(_is_a(tuple), sequence)
    converter.register_structure_hook_func(_is_a(Mapping), mapping)
    converter.register_structure_hook_func(_is_a(Literal), _choice)
    for scalar in _SCALARS:
        converter.register_structure_hook(scalar, _scalar)
    return converter


def _is_a(generic: object) -> Callable[[Any], bool]:
    return lambda kind: get_origin(kind) is generic


_SCALARS: dict[type, str] = {
    str: "text in quotes",
    bool: "true or false, without quotes",
    int: "a whole number, such as 5, without quotes",
    float: "a number, such as 2.5, without quotes",
}


def _scalar(value: Any, kind: type) -> Any:
    if kind is float:
        _require(type(value) in (int, float) and math.isfinite(value), _SCALARS[kind])
    else:
        _require(type(value) is kind, _SCALARS[kind])
    return kind(value)


def _choice(value: Any, kind: Any) -> Any:
    _require(value in get_args(kind), " or ".join(f'"{each}"' for each in get_args(kind)))
    return value


def _codes_as_text(codes: dict[str, Any]) -> dict[str, Any]:
    """Sources often number their statuses, so `sold = [2, 3]` needs no quotes."""
    return {
        meaning: [str(v) if isinstance(v, int) else v for v in values]
        if isinstance(values, list)
        else values
        for meaning, values in codes.items()
    }


def _require(holds: bool, expected: str) -> None:
    if not holds:
        raise _WrongType(expected)
