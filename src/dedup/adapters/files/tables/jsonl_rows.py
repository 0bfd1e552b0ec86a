"""Rows of JSON Lines: an object a line."""

import json
from collections.abc import Iterable, Iterator

import orjson

from dedup.adapters.files import limits
from dedup.adapters.files.cells import Number
from dedup.domain.errors import BadInput

# Unlike orjson, it hands over a number's digits, so amounts and long ids stay exact.
_EXACT = json.JSONDecoder(parse_float=Number, parse_int=Number)


def jsonl_keys(lines: Iterable[str]) -> list[str]:
    """Every key in the file, since a line may leave out those it has no value for."""
    keys: dict[str, object] = {}
    for row, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = orjson.loads(line)
            except orjson.JSONDecodeError:
                record = None
            if not isinstance(record, dict):
                raise BadInput(f"row {row} is not a JSON object. Put one whole object on a line.")
            keys.update(record)
            if len(keys) > limits.MAX_COLUMNS:
                break
    return list(keys)


def jsonl_rows(lines: Iterable[str], keys: list[str]) -> Iterator[list[str]]:
    for row, line in enumerate(lines, 1):
        try:
            record = _EXACT.decode(line) if line.strip() else {}
            yield [_cell(record.get(key)) for key in keys]
        except RecursionError:
            raise BadInput(f"row {row} is nested too deeply. Give each key plain text.") from None


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    return "" if value is None else json.dumps(value, ensure_ascii=False)
