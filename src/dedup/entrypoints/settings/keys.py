"""The keys that a settings class has, and what to say about a wrong one."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from typing import Any

import attrs

from dedup.domain.sections import Key, UnknownSetting, WrongSetting, named_section, without_none


def keys_of(cls: type, section: Key = (), names: Collection[str] = ()) -> Iterator[tuple[Key, Any]]:
    """List every key and section with its type, such as `("scan", "batch_orders"), int`.

    The keys of a named section, such as `[sources.NAME]`, are listed under each of `names`.
    """
    for field in attrs.fields(cls):
        key, kind = (*section, field.name), without_none(field.type)
        yield key, kind
        if attrs.has(kind):
            yield from keys_of(kind, key, names)
        elif inner := named_section(kind):
            for name in names:
                yield from keys_of(inner, (*key, name))


def explain(error: WrongSetting, cls: type) -> str:
    """Say what is wrong with a key, and which key was probably meant."""
    kinds = dict(keys_of(cls, names=error.key))
    # A password may have been pasted as a key.
    name = ".".join(part if re.fullmatch(r"[\w .-]+", part) else "…" for part in error.key)
    if isinstance(error, UnknownSetting):
        plain_names = name.split(".")[1:-1]
        right = _nearest(error.key, [key for key, _ in keys_of(cls, names=plain_names)])
        advice = f"{name} is not a setting. Did you mean {'.'.join(right)}?"
        if len(right) == 1 < len(error.key) and not _is_section(kinds[right]):
            return f"{advice} It goes above the first [section]."
        return advice
    if (f"{name}_db",) in kinds:
        return f"{name} must be a section, [{name}]. Give the database as {name}_db."
    return f"{name} {error.complaint}"


def _is_section(kind: Any) -> bool:
    return attrs.has(kind) or named_section(kind) is not None


def _nearest(wrong: Key, keys: Collection[Key]) -> Key:
    """Find a typo (`scan.intervall`), or a right key in a wrong section (`scan.token`)."""

    def likeness(key: Key) -> float:
        if ".".join(wrong).replace(".", "_") == "_".join(key):
            return float("inf")
        same_name = SequenceMatcher(None, wrong[-1].lower(), key[-1]).ratio()
        same_section = SequenceMatcher(None, wrong[:-1], key[:-1]).ratio()
        return same_name + 0.25 * same_section

    return max(keys, key=likeness)
