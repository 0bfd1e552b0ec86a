"""The store's own state, a row for each field, so that writers of different fields never wait."""

import sqlalchemy as sa

from dedup.adapters.sql import json_text
from dedup.adapters.store import tables
from dedup.adapters.store.rows import converter
from dedup.adapters.store.schema import VERSION, require_current
from dedup.application.ports.records import StoreState

# With the schema's version, so that a running program stops when a newer release migrates.
_READ: sa.CompoundSelect[str, str] = sa.union_all(
    tables.state.select(), sa.select(sa.literal(""), VERSION.c.version_num)
)


class State:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._known: StoreState | None = None

    def get(self) -> StoreState:
        if self._known is None:
            texts = {name: value for name, value in self._connection.execute(_READ)}  # noqa: C416
            require_current(texts.pop("", None))
            values = {name: json_text.loads(text) for name, text in texts.items()}
            self._known = converter.structure(values, StoreState)
        return self._known

    def save(self, state: StoreState) -> None:
        table, before = tables.state, converter.unstructure(self.get())
        for name, value in converter.unstructure(state).items():
            if value != before[name]:
                change = table.update().where(table.c.name == name)
                text = json_text.dumps(value)
                # A field that a later release added has no row until it first changes.
                if not self._connection.execute(change.values(value=text)).rowcount:
                    self._connection.execute(table.insert().values(name=name, value=text))
        self._known = state
