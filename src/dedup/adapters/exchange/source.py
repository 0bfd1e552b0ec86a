"""The exchange database as a source of orders."""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime

import sqlalchemy as sa

from dedup.adapters.exchange import changes, examination
from dedup.adapters.exchange.layout import SourceLayout
from dedup.adapters.exchange.mapping import Exchange, SourceView
from dedup.adapters.exchange.reader import OrderReader
from dedup.adapters.sql.database import Database, Location
from dedup.application.ports.diagnostics import Finding
from dedup.application.ports.source import Change
from dedup.domain.errors import Refused
from dedup.domain.model.orders import IncomingOrder, UnreadableOrder
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.domain.phrases import phrase

_DEFAULT_LAYOUT = SourceLayout()


class SqlSource:
    """Only reads, and holds no transaction between calls or pages. Safe across threads.

    `setting` is the section of the settings that messages point to, such as `sources.old`.
    """

    def __init__(
        self,
        location: Location,
        layout: SourceLayout = _DEFAULT_LAYOUT,
        *,
        page_size: int = 10_000,
        setting: str = "source",
        identifiers: Callable[[], Identifiers] = Identifiers,
        also_copied: Collection[str] = (),
    ) -> None:
        database = Database(location, "source", read_only=True, timeout=layout.timeout_seconds)
        self._exchange = Exchange(database, layout, setting, identifiers, also_copied)
        self._page_size = page_size
        self._layout_checked = False

    def changes_since(self, moment: datetime | None) -> Iterator[Sequence[Change]]:
        self._check_layout()
        yield from changes.changes_since(self._exchange, moment, self._page_size)

    def read(self, order_ids: Collection[str]) -> Sequence[IncomingOrder]:
        if not order_ids:
            return []
        wanted = dict.fromkeys(order_ids).keys()
        try:
            return self._exchange.at_one_instant(lambda seen: OrderReader(seen, wanted).read())
        except Refused as error:
            # The database itself failed on some row, as a view does on a cast. Find which.
            ids = list(wanted)
            if len(ids) > 1:
                return [*self.read(ids[: len(ids) // 2]), *self.read(ids[len(ids) // 2 :])]
            cause = phrase(
                "source_fails_on_order",
                "{failure} Correct the order in the source.",
                failure=error.message,
            )
            return [UnreadableOrder(ids[0], cause)]

    def ids_after(self, order_id: str | None, limit: int) -> Sequence[str]:
        def read(snapshot: SourceView) -> list[str]:
            dialect, orders = snapshot.dialect, snapshot.table("orders")
            key = orders.key
            query = (
                sa.select(orders.as_text("order_id"))
                .where(key.sql.is_not(None) if order_id is None else dialect.after(key, order_id))
                .order_by(dialect.sort_key(key))
                .limit(limit)
            )
            return [found for (found,) in dialect.fetch(query).rows]

        return self._exchange.at_one_instant(read)

    def require_parts(self, parts: Collection[str]) -> None:
        self._exchange.known_parts.update(parts)

    def known_parts(self) -> frozenset[str]:
        self._check_layout()
        return frozenset(self._exchange.known_parts)

    def examine(self) -> list[Finding]:
        """Test the connection and the mapping. Problems are returned, not raised."""
        return examination.examine(self._exchange)

    def close(self) -> None:
        self._exchange.database.close()

    def _check_layout(self) -> None:
        """Show a wrong setting at the start, even if there is nothing to read yet."""
        if not self._layout_checked:
            self._exchange.at_one_instant(SourceView.tables)
            self._layout_checked = True
