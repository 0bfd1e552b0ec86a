"""An order's further data as JSON, which is how every store keeps it."""

from collections.abc import Mapping
from typing import Any

import orjson
import xxhash


def as_json_values(details: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the values as they come back from a store: dates and decimals as text."""
    return orjson.loads(to_json(details)) if details else details


def to_json(value: object) -> bytes:
    """Serialise with sorted keys, so that equal values give equal bytes."""
    return orjson.dumps(value, default=_plain, option=orjson.OPT_SORT_KEYS)


def _plain(value: object) -> object:
    return dict(value) if isinstance(value, Mapping) else str(value)


def digest(raw: bytes) -> int:
    """Hash some JSON to a number that any database can store. Zero is kept to mean "none"."""
    return xxhash.xxh3_64_intdigest(raw) >> 1 or 1
