"""The exchange database as a source of orders."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

import sqlalchemy as sa

from dedup.adapters.exchange import changes, examination, keys
from dedup.adapters.exchange.layout import SourceLayout
from dedup.adapters.exchange.mapping import map_source, map_table
from dedup.adapters.exchange.reader import OrderReader
from dedup.adapters.sql.bulk import fetch_rows
from dedup.adapters.sql.database import Database, Location
from dedup.application.ports.diagnostics import Finding
from dedup.application.ports.source import Change
from dedup.domain.errors import Refused
from dedup.domain.model.orders import IncomingOrder, UnreadableOrder

_DEFAULT_LAYOUT = SourceLayout()


class SqlSource:
    """Only reads, and holds no transaction between calls or pages. Safe across threads."""

    def __init__(
        self, location: Location, layout: SourceLayout = _DEFAULT_LAYOUT, *, page_size: int = 10_000
    ) -> None:
        self._database = Database(location, "source", read_only=True)
        self._layout = layout
        self._page_size = page_size
        self._layout_checked = False

    def changes_since(self, moment: datetime | None) -> Iterator[Sequence[Change]]:
        if not self._layout_checked:
            # A wrong setting shows at the start, even if there is nothing to read yet.
            with self._database.reading() as connection:
                map_source(connection, self._layout)
            self._layout_checked = True
        yield from changes.changes_since(self._database, self._layout, moment, self._page_size)

    def read(self, order_ids: Collection[str]) -> Sequence[IncomingOrder]:
        if not order_ids:
            return []
        try:
            with self._database.reading() as connection:
                return OrderReader(connection, self._layout, dict.fromkeys(order_ids).keys()).read()
        except Refused as error:
            # The database itself failed on some row, as a view does on a cast. Find which.
            ids = list(dict.fromkeys(order_ids))
            if len(ids) == 1:
                return [UnreadableOrder(ids[0], f"{error} Correct the order in the source.")]
            return [*self.read(ids[: len(ids) // 2]), *self.read(ids[len(ids) // 2 :])]

    def ids_after(self, order_id: str | None, limit: int) -> Sequence[str]:
        with self._database.reading() as connection:
            orders = map_table(connection, self._layout, "orders")
            query = (
                sa.select(orders.as_text("order_id"))
                .where(keys.after(connection, orders, order_id))
                .order_by(keys.sort_key(connection, orders))
                .limit(limit)
            )
            return [found for (found,) in fetch_rows(connection, query)]

    def examine(self) -> list[Finding]:
        """Test the connection and the mapping. Problems are returned, not raised."""
        return examination.examine(self._database, self._layout)

    def close(self) -> None:
        self._database.close()
