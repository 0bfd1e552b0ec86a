"""JSON as the databases hold it."""

import re
from collections.abc import Mapping
from typing import Any

import orjson

loads = orjson.loads
_LARGE_FLOAT = re.compile(r"\de\+?1[6-9]")


def dumps(value: Any) -> str:
    return orjson.dumps(value, default=_plain).decode()


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    # As text, a Decimal stays exact.
    return str(value)


def exact_dumps(value: Any) -> str:
    """Spell large floats out. PostgreSQL would pad 1.2345678901234568e18 with zeros."""
    text = dumps(value)
    return dumps(_spelt_out(loads(text))) if _LARGE_FLOAT.search(text) else text


def _spelt_out(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _spelt_out(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_spelt_out, value))
    is_large = isinstance(value, float) and abs(value) >= 1e16 and -(2**63) <= value < 2**64
    return int(value) if is_large else value
