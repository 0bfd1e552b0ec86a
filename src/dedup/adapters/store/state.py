"""The store's own state, a row for each field, so that writers of different fields never wait."""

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
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._known: StoreState | None = None

    def get(self) -> StoreState:
        if self._known is None:
            texts = dict(fetch_rows(self._connection, _READ))
            require_current(texts.pop("", None))
            values = {name: json_text.loads(text) for name, text in texts.items()}
            self._known = converter.structure(values, StoreState)
        return self._known

    def save(self, state: StoreState) -> None:
        before = converter.unstructure(self.get())
        changed = {
            name: json_text.dumps(value)
            for name, value in converter.unstructure(state).items()
            if value != before[name]
        }
        if changed:
            write = _WRITE[self._connection.dialect.name]
            run(self._connection, write, json=json_text.dumps(changed))
        self._known = state
