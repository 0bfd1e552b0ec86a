"""A shop whose orders are read again and again, a family that books there, and a dump of it all."""

from datetime import date

import sqlalchemy as sa
from anyascii import anyascii
from attrs import define, evolve

from dedup import Order, Person
from dedup.adapters.memory.store import MemoryStore
from dedup.adapters.memory.tables import Table
from tests.integration.people import order

HOME = {"email": "ela.j@poczta.example", "phone": "605 318 442"}
ELA = Person("", "Elżbieta", "Jastrzębska", "K", date(1979, 4, 23), "orderer", **HOME)
# The shop copies the orderer's contacts to the passengers.
ZOSIA = Person("", "Zofia", "Wrona", "K", date(2014, 6, 2), **HOME)
TOMEK = Person("", "Tomasz", "Wrona", "M", date(1977, 11, 9), **HOME)
HER_TRACES = ("elzbiet", "jastrz", "1979-04-23", "ela.j@", "605 318", "605318442")


@define
class Shop:
    dedup: object
    source: object
    store: object
    sink: object
    clock: object

    def sell(self, order_id, *people, **fields):
        self.put([order(order_id, *people, **fields)])

    def cancel(self, order_id):
        self.put([Order(order_id, status="cancelled")])

    def put(self, orders):
        self.source.put(evolve(sold, modified_at=self.clock()) for sold in orders)
        self.dedup.runner().run_once()

    def customer(self, order_id, seat):
        return self.dedup.customer_for(order_id, f"P{seat}")

    def erase(self, order_id, seat, **choices):
        report = self.dedup.privacy.erase(self.customer(order_id, seat).id, **choices)
        self.dedup.process()
        return report

    def seats(self, order_id):
        """Who is in each seat: a first name, or the reason for skipping them."""
        rows = [row for row in self.dedup.export() if row.order_id == order_id]
        return [row.skip_reason or self.dedup.customer(row.customer_id).first_name for row in rows]

    def traces(self, spellings=HER_TRACES):
        dump = anyascii(self.dump()).lower()
        return [spelling for spelling in spellings if anyascii(spelling).lower() in dump]

    def dump(self):
        """Every row of the store and of analytics, and what PostgreSQL has sampled from them."""
        if isinstance(self.store, MemoryStore):
            with self.store.reading() as uow:
                stored = [repr(table.rows) for table in _tables_in(uow)]
            return " ".join([*stored, repr(self.sink.read(self.sink.ids_after(None, 10**6)))])
        return " ".join(_rows_of(part.database) for part in (self.store, self.sink))

    def assert_sound(self):
        """It agrees with the source and analytics, and reading or regrouping it changes nothing."""
        before = list(self.dedup.customers())
        assert self.dedup.check() == []
        self.dedup.reconcile()
        self.dedup.rebuild()
        assert list(self.dedup.customers()) == before


def _tables_in(holder, seen=None):
    seen = set() if seen is None else seen
    for part in getattr(holder, "__dict__", {}).values():
        if id(part) not in seen and type(part).__module__.startswith("dedup.adapters.memory"):
            seen.add(id(part))
            yield from [part] if isinstance(part, Table) else []
            yield from _tables_in(part, seen)


def _rows_of(database):
    with database.reading() as connection:
        inspector = sa.inspect(connection)
        schemas = [None, "analytics"] if database.is_postgresql else [None]
        names = [
            f"{schema}.{name}" if schema else name
            for schema in schemas
            for name in inspector.get_table_names(schema)
        ]
        queries = [f"SELECT * FROM {name}" for name in names]
        if database.is_postgresql:
            queries.append(
                "SELECT most_common_vals::text, histogram_bounds::text FROM pg_stats"
                " WHERE schemaname IN ('public', 'analytics')"
            )
        return " ".join(str(connection.exec_driver_sql(query).all()) for query in queries)
