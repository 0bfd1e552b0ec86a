"""Settings given as environment variables: `scan.batch_orders` is DEDUP_SCAN__BATCH_ORDERS."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, get_origin

import attrs
import msgspec

from dedup.domain.errors import BadInput
from dedup.domain.sections import Key
from dedup.entrypoints.settings.keys import keys_of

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
            if not isinstance(table, dict):
                return  # The file's own mistake is reported instead.
        table[self.key[-1]] = self.value


def overrides_in(
    environ: Mapping[str, str], cls: type, table: Mapping[str, Any]
) -> Iterator[Override]:
    """List the settings that the environment gives, over the file's `table`.

    Short names come last, so they win. An empty variable counts as unset.
    """
    keys = keys_of(cls, names=_section_names(environ, table))
    known = {_variable_name(key): (key, kind) for key, kind in keys if _is_flat(kind)}
    known |= {short: known[long] for short, long in _SHORT_NAMES.items()}
    for variable in sorted(environ):
        if variable.startswith(_PREFIX):
            _refuse_a_typo(variable.removeprefix(_PREFIX), [*known, "CONFIG"])
    for name, (key, kind) in known.items():
        if text := environ.get(_PREFIX + name, "").strip():
            yield Override(_PREFIX + name, key, _parsed(text, kind))


def _section_names(environ: Mapping[str, str], table: Mapping[str, Any]) -> list[str]:
    """List what may be the NAME in DEDUP_SOURCES__NAME__URL. The file's spelling wins."""
    ours = [variable for variable in environ if variable.startswith(_PREFIX)]
    in_variables = [name.lower() for variable in ours for name in variable.split("__")[1:-1]]
    in_file = [name for inner in table.values() if isinstance(inner, dict) for name in inner]
    return [*in_variables, *in_file]


def _variable_name(key: Key) -> str:
    return "__".join(key).upper().replace("-", "_")


def _is_flat(kind: Any) -> bool:
    return kind == tuple[str, ...] or not (attrs.has(kind) or get_origin(kind) in (tuple, Mapping))


def _refuse_a_typo(name: str, known: list[str]) -> None:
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
    try:
        # Python reads more numbers than msgspec does: 1_000, .5, 007.
        return kind(text) if kind in (int, float) else msgspec.convert(text, kind, strict=False)
    except (ValueError, msgspec.ValidationError):
        return text
