"""Settings given as environment variables: `scan.batch_orders` is DEDUP_SCAN__BATCH_ORDERS."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, get_origin

import attrs

from dedup.domain.errors import BadInput
from dedup.entrypoints.settings.keys import Key, keys_of

_PREFIX = "DEDUP_"
_SHORT_NAMES = {
    "SOURCE": "SOURCE_DB",
    "ANALYTICS": "ANALYTICS_DB",
    "TOKEN": "CONSOLE__TOKEN",
    "SERVICE_TOKEN": "CONSOLE__SERVICE_TOKEN",
}


@attrs.frozen
class Override:
    variable: str
    key: Key
    value: object = attrs.field(repr=False)

    def write_into(self, table: dict[str, Any]) -> None:
        for section in self.key[:-1]:
            table = table.setdefault(section, {})
        table[self.key[-1]] = self.value


def overrides_in(environ: Mapping[str, str], cls: type) -> Iterator[Override]:
    """Short names come last, so they win. An empty variable counts as unset."""
    known = {"__".join(key).upper(): (key, kind) for key, kind in keys_of(cls) if _is_flat(kind)}
    known |= {short: known[long] for short, long in _SHORT_NAMES.items()}
    for variable in sorted(environ):
        if variable.startswith(_PREFIX):
            _refuse_a_slip(variable.removeprefix(_PREFIX), [*known, "CONFIG"])
    for name, (key, kind) in known.items():
        if text := environ.get(_PREFIX + name, "").strip():
            yield Override(_PREFIX + name, key, _parsed(text, kind))


def _is_flat(kind: Any) -> bool:
    return kind == tuple[str, ...] or not (attrs.has(kind) or get_origin(kind) in (tuple, Mapping))


def _refuse_a_slip(name: str, known: list[str]) -> None:
    if name in known:
        return
    # Other programs use the prefix too: Kubernetes sets DEDUP_PORT for a service called dedup.
    cutoff = 0.0 if "__" in name else 0.8
    if nearest := get_close_matches(name.upper(), known, n=1, cutoff=cutoff):
        raise BadInput(f"{_PREFIX}{name} is not a setting. Did you mean {_PREFIX}{nearest[0]}?")


def _parsed(text: str, kind: Any) -> object:
    """Text that doesn't parse is passed on, to be refused as it would be in the file."""
    if kind == tuple[str, ...]:
        return [part.strip() for part in text.split(",") if part.strip()]
    if kind is bool:
        return {"true": True, "false": False}.get(text.lower(), text)
    if kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text
