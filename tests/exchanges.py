"""Writes an exchange database in the default layout on any engine, as the demo does on two."""

import sqlite3
import tempfile
from contextlib import closing, contextmanager

from dedup.demo import exchange as demo
from tests.mariadb import Session

_ID = "VARCHAR(100)"
_MARIADB_TABLES = {
    "orders": f"""order_id {_ID} PRIMARY KEY, status TEXT NOT NULL,
        modified_at DATETIME(6) NOT NULL, ordered_at DATETIME(6),
        total_amount DECIMAL(12, 2), currency TEXT, destination TEXT,
        INDEX orders_by_change (modified_at, order_id)""",
    "order_persons": f"""order_id {_ID}, order_person_id {_ID}, role TEXT, first_name TEXT,
        last_name TEXT, gender TEXT, birth_date DATE, email TEXT, phone TEXT, street TEXT,
        postal_code TEXT, city TEXT, lde_id TEXT, PRIMARY KEY (order_id, order_person_id)""",
    "order_items": f"""order_id {_ID}, item_id {_ID}, product TEXT, quantity INTEGER,
        amount DECIMAL(12, 2), PRIMARY KEY (order_id, item_id)""",
}


def speaks_mysql(url):
    return str(url).startswith(("mariadb", "mysql"))


def create_exchange(url):
    if not speaks_mysql(url):
        return demo.create_exchange(url)
    with closing(Session(url)) as session:
        for name, columns in _MARIADB_TABLES.items():
            session.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
    return None


def write_orders(url, orders):
    """Insert or replace, in one transaction."""
    if not speaks_mysql(url):
        return demo.write_orders(url, orders)
    orders = list(orders)
    with _replacing(url, [order.id for order in orders]) as cursor, _in_sqlite(orders) as model:
        for name in _MARIADB_TABLES:
            rows = model.execute(f"SELECT * FROM {name}")
            columns = [column[0] for column in rows.description]
            marks = ", ".join(["%s"] * len(columns))
            insert = f"INSERT INTO {name} ({', '.join(columns)}) VALUES ({marks})"
            cursor.executemany(insert, rows.fetchall())
    return None


def delete_orders(url, order_ids):
    if not speaks_mysql(url):
        with demo._writing(url) as connection:
            return demo._delete(connection, list(order_ids))
    with _replacing(url, list(order_ids)):
        return None


@contextmanager
def _replacing(url, order_ids):
    with closing(Session(url)) as session:
        session.execute("BEGIN")
        for name in _MARIADB_TABLES if order_ids else ():
            session.execute(f"DELETE FROM {name} WHERE order_id IN %s", [order_ids])
        yield session.cursor()
        session.execute("COMMIT")


@contextmanager
def _in_sqlite(orders):
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/model.db"
        demo.create_exchange(path)
        demo.write_orders(path, orders)
        with closing(sqlite3.connect(path)) as connection:
            yield connection
