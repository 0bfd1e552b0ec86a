"""The erasures and the access log, in SQL."""

from collections.abc import Collection, Iterable, Iterator

import attrs
import sqlalchemy as sa

from dedup.adapters.sql.bulk import insert_rows
from dedup.adapters.sql.statements import among, listed, run
from dedup.adapters.store import codec
from dedup.adapters.store.rows import Row
from dedup.adapters.store.tables import access_log, erasures
from dedup.application.ports.privacy import AccessFilter
from dedup.application.ports.records import Access
from dedup.domain.model.orders import LinkKey
from dedup.domain.privacy.erasures import Erasure

_IN_ORDER = erasures.select().order_by(*erasures.primary_key)
_OF_ORDERS = erasures.select().where(among(erasures.c.order_id))


@attrs.frozen
class Erasures:
    _connection: sa.Connection

    def add_many(self, new: Iterable[Erasure], /) -> None:
        insert_rows(self._connection, erasures, map(_row_of, new))

    def save_many(self, changed: Collection[Erasure], /) -> None:
        for erasure in changed:
            entry = sa.tuple_(*erasures.primary_key) == (*erasure.key, erasure.id)
            self._connection.execute(erasures.delete().where(entry))
        self.add_many(changed)

    def of_orders(self, order_ids: Collection[str]) -> list[Erasure]:
        if not order_ids:
            return []
        found = run(self._connection, _OF_ORDERS, values=listed(self._connection, order_ids))
        return list(map(_erasure_of, found.all()))

    def all(self) -> Iterator[Erasure]:
        return map(_erasure_of, self._connection.execute(_IN_ORDER).all())

    def seat_blocks(self) -> list[Erasure]:
        found = map(_erasure_of, self._connection.execute(_IN_ORDER.where(erasures.c.id == "")))
        return [erasure for erasure in found if erasure.blocks_seat]


@attrs.frozen
class AccessLog:
    _connection: sa.Connection

    def add(self, access: Access) -> None:
        self._connection.execute(access_log.insert().values(attrs.asdict(access)))

    def operators(self) -> set[str]:
        return set(self._connection.scalars(sa.select(access_log.c.operator).distinct()))

    def newest(self, offset: int, limit: int, only: AccessFilter | None = None) -> list[Access]:
        query = access_log.select().where(*self._conditions(only or AccessFilter()))
        query = query.order_by(access_log.c.id.desc()).offset(offset).limit(limit)
        return [Access(*row[1:]) for row in self._connection.execute(query)]

    def _conditions(self, only: AccessFilter) -> Iterator[sa.ColumnElement[bool]]:
        columns = access_log.c
        if only.subjects is not None:
            # Not LIKE, which SQLite reads without regard to case, and order ids have one.
            find = sa.func.instr if self._connection.dialect.name == "sqlite" else sa.func.strpos
            listed = ", " + columns.subject + ", "
            # SQLite refuses a long chain of ORs, and a guide is on thousands of orders.
            names = [(find(listed, f", {name}, ") > 0, 1) for name in only.subjects]
            yield sa.case(*names, else_=0) == 1 if names else sa.false()
        if only.operators is not None:
            yield columns.operator.in_(only.operators)
        if only.action is not None:
            yield columns.action == only.action
        if only.since:
            yield columns.at >= only.since
        if only.before:
            yield columns.at < only.before


def _row_of(erasure: Erasure) -> Row:
    data = codec.ErasureData(
        codec.FORMAT,
        salt=erasure.salt,
        hashes=erasure.hashes,
        spared=erasure.spared,
        lifted=erasure.lifted,
        erased=erasure.erased,
        related=erasure.related,
        subject=erasure.subject,
    )
    return *erasure.key, erasure.at, erasure.operator, erasure.id, codec.ERASURE.write(data)


def _erasure_of(row: Row) -> Erasure:
    order_id, person_id, at, operator, erasure_id, text = row
    data = codec.ERASURE.read(text)
    return Erasure(
        LinkKey(order_id, person_id),
        at,
        operator,
        erasure_id,
        salt=data.salt,
        hashes=data.hashes,
        spared=data.spared,
        lifted=data.lifted,
        erased=data.erased,
        related=data.related,
        subject=data.subject,
    )
