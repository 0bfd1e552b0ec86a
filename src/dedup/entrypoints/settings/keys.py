"""The keys that a settings class has, and the nearest one to a misspelt key."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from types import NoneType, UnionType
from typing import Any, TypeAlias, Union, get_args, get_origin

import attrs

Key: TypeAlias = tuple[str, ...]


def keys_of(cls: type, section: Key = ()) -> Iterator[tuple[Key, Any]]:
    """Every key and section with its type, less None: (("scan", "batch_orders"), int), ..."""
    for field in attrs.fields(attrs.resolve_types(cls)):
        key, kind = (*section, field.name), field.type
        if get_origin(kind) in (Union, UnionType):
            (kind,) = set(get_args(kind)) - {NoneType}
        yield key, kind
        if attrs.has(kind):
            yield from keys_of(kind, key)


def nearest_key(wrong: Key, cls: type) -> Key:
    """Finds a slip (`scan.intervall`), and a right key in a wrong section (`scan.token`)."""

    def likeness(key: Key) -> float:
        if ".".join(wrong).replace(".", "_") == "_".join(key):
            return float("inf")
        same_name = SequenceMatcher(None, wrong[-1].lower(), key[-1]).ratio()
        same_section = SequenceMatcher(None, wrong[:-1], key[:-1]).ratio()
        return same_name + 0.25 * same_section

    return max((key for key, _ in keys_of(cls)), key=likeness)
