"""A source as the store sees it: with its name before each order id, and in each error."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

import attrs

from dedup.application.intake.source_names import qualified
from dedup.application.ports.source import Change, OrderSource
from dedup.domain.errors import Unavailable, WrongAddress, WrongLayout
from dedup.domain.model.orders import IncomingOrder
from dedup.domain.model.sources import id_prefix
from dedup.domain.phrases import phrase


def under_name(name: str, source: OrderSource) -> OrderSource:
    return _NamedSource(name, id_prefix(name), source) if name else source


@attrs.frozen
class _NamedSource:
    _name: str
    _prefix: str
    _source: OrderSource

    def changes_since(self, moment: datetime | None) -> Iterator[Sequence[Change]]:
        with self._naming_errors():
            for page in self._source.changes_since(moment):
                yield [Change(self._prefix + order_id, at) for order_id, at in page]

    def read(self, order_ids: Collection[str]) -> Sequence[IncomingOrder]:
        bare = [order_id.removeprefix(self._prefix) for order_id in order_ids]
        with self._naming_errors():
            return qualified(self._source.read(bare), self._name)

    def ids_after(self, order_id: str | None, limit: int) -> Sequence[str]:
        bare = order_id and order_id.removeprefix(self._prefix)
        with self._naming_errors():
            return [self._prefix + found for found in self._source.ids_after(bare, limit)]

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except Unavailable as error:
            kind = type(error) if type(error) in (WrongAddress, WrongLayout) else Unavailable
            raise kind(
                phrase("in_source", "Source {name}: {cause}", name=self._name, cause=error.message)
            ) from error
