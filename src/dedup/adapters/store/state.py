"""The store's own state, a row for each field, so that writers of different fields never wait."""

from functools import cached_property
from typing import Any

import attrs
import sqlalchemy as sa

from dedup.adapters.sql import json_text
from dedup.adapters.sql.bulk import fetch_rows
from dedup.adapters.sql.statements import run
from dedup.adapters.store import tables
from dedup.adapters.store.rows import converter
from dedup.adapters.store.schema import VERSION, require_current
from dedup.application.ports.records import StoreState

# With the schema's version, so that a running program stops when a newer release migrates.
_READ: sa.CompoundSelect[str, str] = sa.union_all(
    tables.state.select(), sa.select(sa.literal(""), VERSION.c.version_num)
)
# A field that a later release added has no row until it first changes.
_WRITE = {
    dialect: sa.text(
        f"INSERT INTO dedup_state (name, value) SELECT key, value FROM {fields} WHERE true"
        " ON CONFLICT (name) DO UPDATE SET value = excluded.value"
    )
    for dialect, fields in (
        ("postgresql", "json_each_text(CAST(:json AS json))"),
        ("sqlite", "json_each(:json)"),
    )
}


class State:
    """Is read once in a transaction, and written once, by `flush`."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._saved: StoreState | None = None

    def get(self) -> StoreState:
        return self._saved or self._stored

    def change(self, **fields: Any) -> None:
        self._saved = attrs.evolve(self.get(), **fields)

    def flush(self) -> None:
        if self._saved is None:
            return
        before, after = map(converter.unstructure, (self._stored, self._saved))
        changed = {name: json_text.dumps(it) for name, it in after.items() if it != before[name]}
        if changed:
            write = _WRITE[self._connection.dialect.name]
            run(self._connection, write, json=json_text.dumps(changed))

    @cached_property
    def _stored(self) -> StoreState:
        texts = dict(fetch_rows(self._connection, _READ))
        require_current(texts.pop("", None))
        values = {name: json_text.loads(text) for name, text in texts.items()}
        return converter.structure(values, StoreState)
