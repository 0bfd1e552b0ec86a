"""The store's tables. Change them together with a migration.

A value that is only ever read whole is a JSON array in a `data` column; `codec.py` has each layout.
"""

from typing import Any

import sqlalchemy as sa

from dedup.adapters.sql.columns import Instant, Key, Serial

metadata = sa.MetaData()


def _link_key() -> tuple[sa.Column[str], sa.Column[str]]:
    return (
        sa.Column("order_id", Key, primary_key=True),
        sa.Column("order_person_id", Key, primary_key=True),
    )


def _required(name: str, kind: sa.types.TypeEngine[Any] | type[sa.types.TypeEngine[Any]]) -> Any:
    return sa.Column(name, kind, nullable=False)


def _only_where(condition: str) -> dict[str, Any]:
    return {"postgresql_where": sa.text(condition), "sqlite_where": sa.text(condition)}


state = sa.Table(
    "dedup_state", metadata, sa.Column("name", Key, primary_key=True), _required("value", sa.Text)
)

orders = sa.Table(
    "dedup_orders",
    metadata,
    sa.Column("order_id", Key, primary_key=True),
    _required("status", sa.Text),
    sa.Column("modified_at", sa.Text),
    _required("digest", sa.BigInteger),
    _required("revision", sa.BigInteger),
    _required("from_source", sa.Boolean),
    _required("vanished", sa.Boolean),
    sa.Column("sale", sa.Text),
    sa.Column("last_believed", sa.Text),
    sa.Column("overruled", sa.Text),
    sa.Index("dedup_orders_vanished", "order_id", **_only_where("vanished")),
    sa.Index("dedup_orders_in_any_case", sa.text("lower(order_id)")),
    sqlite_with_rowid=False,
)

links = sa.Table(
    "dedup_links",
    metadata,
    *_link_key(),
    _required("role", sa.Text),
    _required("customer_id", sa.BigInteger),
    _required("identity", Key),
    _required("data", sa.Text),
    sa.Index("dedup_links_by_identity", "identity"),
)

skipped = sa.Table(
    "dedup_skipped",
    metadata,
    *_link_key(),
    _required("reason", sa.Text),
    _required("data", sa.Text),
    # Of the customer that the person is attached to.
    sa.Column("customer_id", sa.BigInteger),
    sa.Index("dedup_skipped_by_customer", "customer_id", **_only_where("customer_id IS NOT NULL")),
)

watched_keys = sa.Table(
    "dedup_watched_keys",
    metadata,
    sa.Column("order_id", Key, primary_key=True),
    sa.Column("key_hash", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Index("dedup_watched_keys_by_hash", "key_hash"),
    sqlite_with_rowid=False,
)

match_keys = sa.Table(
    "dedup_match_keys",
    metadata,
    _required("key_hash", sa.BigInteger),
    _required("identity", Key),
    sa.Index("dedup_match_keys_by_hash", "key_hash"),
)

customers = sa.Table(
    "dedup_customers",
    metadata,
    sa.Column("customer_id", Serial, primary_key=True, autoincrement=False),
    _required("doubt", sa.Integer),
    _required("data", sa.Text),
    sa.Index("dedup_customers_to_review", "doubt", "customer_id", **_only_where("doubt > 0")),
)

# `domain/search/terms.py` says what it holds.
search_terms = sa.Table(
    "dedup_search_terms",
    metadata,
    _required("term", Key),
    _required("holder", Key),
    # Not a primary key, so that a first load can build it afterwards.
    sa.Index("dedup_search_terms_by_term", "term", "holder", unique=True),
)

retired_ids = sa.Table(
    "dedup_retired_ids",
    metadata,
    sa.Column("retired_id", Serial, primary_key=True, autoincrement=False),
    _required("order_id", Key),
    _required("order_person_id", Key),
    sa.Index("dedup_retired_ids_by_order", "order_id"),
)

suggestions = sa.Table(
    "dedup_suggestions",
    metadata,
    sa.Column("a_order_id", Key, primary_key=True),
    sa.Column("a_person_id", Key, primary_key=True),
    sa.Column("b_order_id", Key, primary_key=True),
    sa.Column("b_person_id", Key, primary_key=True),
    _required("rule", sa.Text),
    _required("rank", sa.Integer),
)

history = sa.Table(
    "dedup_history",
    metadata,
    sa.Column("id", Serial, primary_key=True, autoincrement=True),
    _required("at", Instant),
    _required("kind", sa.Text),
    _required("customer_id", sa.BigInteger),
    _required("data", sa.Text),
    sa.Index("dedup_history_by_customer", "customer_id"),
)

feed = sa.Table(
    "dedup_feed",
    metadata,
    sa.Column("id", Serial, primary_key=True, autoincrement=True),
    _required("stamp", sa.BigInteger),
    _required("at", Instant),
    _required("kind", sa.Text),
    _required("customer_id", sa.BigInteger),
    sa.Column("other_ids", sa.Text),
    sqlite_autoincrement=True,
)

decisions = sa.Table(
    "dedup_decisions",
    metadata,
    sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("a_order_id", Key, primary_key=True),
    sa.Column("a_person_id", Key, primary_key=True),
    sa.Column("b_order_id", Key, primary_key=True),
    sa.Column("b_person_id", Key, primary_key=True),
    _required("action", sa.Text),
    _required("operator", sa.Text),
    _required("decided_at", Instant),
    _required("note", sa.Text),
    sa.Column("lapsed", sa.Text),
    sa.Column("undone_by", sa.Text),
    sa.Column("undone_at", Instant),
    sa.Column("kept_for", sa.Text, nullable=False, server_default=""),
    # The links that stand for the two people now, if they are not those that were named.
    sa.Column("now", sa.Text),
    sa.Index("dedup_decisions_by_a", "a_order_id"),
    sa.Index("dedup_decisions_by_b", "b_order_id"),
)

traces = sa.Table(
    "dedup_traces",
    metadata,
    sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("serial", sa.BigInteger, primary_key=True, autoincrement=False),
    _required("order_id", Key),
    _required("sought", Key),
    _required("data", sa.Text),
    sa.Index("dedup_traces_by_order", "order_id"),
    sa.Index("dedup_traces_by_sought", "sought"),
)

households = sa.Table(
    "dedup_households",
    metadata,
    sa.Column("customer_id", Serial, primary_key=True, autoincrement=False),
    _required("household_id", sa.BigInteger),
    _required("reason", sa.Text),
    sa.Index("dedup_households_by_id", "household_id"),
)

households_due = sa.Table(
    "dedup_households_due",
    metadata,
    sa.Column("customer_id", Serial, primary_key=True, autoincrement=False),
)

samples = sa.Table(
    "dedup_samples",
    metadata,
    sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
    *(_required(name, Key) for name in ("a_order_id", "a_person_id", "b_order_id", "b_person_id")),
    _required("rule", sa.Text),
    _required("after_decision", sa.BigInteger),
)

open_cases = sa.Table(
    "dedup_open_cases",
    metadata,
    sa.Column("operator", Key, primary_key=True),
    _required("order_id", Key),
    _required("order_person_id", Key),
    _required("until", Instant),
)

erasures = sa.Table(
    "dedup_erasures",
    metadata,
    *_link_key(),
    _required("at", Instant),
    _required("operator", sa.Text),
    # Empty for an erasure with no hashes.
    sa.Column("id", Key, primary_key=True),
    _required("data", sa.Text),
)

access_log = sa.Table(
    "dedup_access_log",
    metadata,
    sa.Column("id", Serial, primary_key=True, autoincrement=True),
    _required("at", Instant),
    _required("operator", sa.Text),
    _required("action", sa.Text),
    _required("subject", sa.Text),
)

messages = sa.Table(
    "dedup_messages",
    metadata,
    sa.Column("id", Serial, primary_key=True, autoincrement=True),
    _required("order_id", Key),
    _required("queue", Key),
    _required("state", Key),
    _required("from_source", sa.Boolean),
    _required("due_at", Instant),
    _required("attempts", sa.Integer),
    _required("digest", sa.BigInteger),
    sa.Column("modified_at", Instant),
    sa.Column("error", sa.Text),
    sa.Column("payload", sa.Text),
    # The error's code and arguments, for translation.
    sa.Column("error_phrase", sa.Text),
    sa.Column("source", Key),
    sa.Column("failed_at", Instant),
    sa.Index("dedup_messages_in_turn", "queue", "state", "id"),
    sa.Index("dedup_messages_by_order", "order_id"),
    sqlite_autoincrement=True,
)
