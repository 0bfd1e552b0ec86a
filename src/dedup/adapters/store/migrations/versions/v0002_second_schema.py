"""The second schema. Each step is a function, and none imports the product's own tables."""

import json
from secrets import randbits

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Text(), "sqlite")


def upgrade() -> None:
    _allow_publications()
    _keep_causes_translatable()
    _start_the_change_feed()
    _attach_incomplete_people()
    _name_the_sources()
    _allow_for_wrong_clocks()
    _index_people_for_search()
    _let_operators_review_together()
    _recognise_erased_people()
    _suggest_duplicates()
    _leave_room_for_new_ids()
    # Last, so that it covers every table.
    _keep_people_out_of_statistics()


def _allow_publications() -> None:
    """Give the one table without a primary key a replica identity, or no row could be deleted."""
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE dedup_match_keys REPLICA IDENTITY FULL")


def _leave_room_for_new_ids() -> None:
    """A link that is rewritten within its page needs no new index entries."""
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE dedup_links SET (fillfactor = 90)")


def _keep_causes_translatable() -> None:
    op.add_column("dedup_messages", sa.Column("error_phrase", sa.Text))


def _start_the_change_feed() -> None:
    op.create_table(
        "dedup_feed",
        sa.Column("id", SERIAL, primary_key=True, autoincrement=True),
        sa.Column("stamp", sa.BigInteger, nullable=False),
        sa.Column("at", INSTANT, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("customer_id", sa.BigInteger, nullable=False),
        sa.Column("other_ids", sa.Text),
        sqlite_autoincrement=True,
    )
    # A consumer that starts at the beginning must meet every customer.
    op.execute(
        "INSERT INTO dedup_feed (stamp, at, kind, customer_id)"
        f" SELECT {randbits(32)}, CURRENT_TIMESTAMP, 'created', customer_id"
        " FROM dedup_customers ORDER BY customer_id"
    )


def _attach_incomplete_people() -> None:
    op.add_column("dedup_skipped", sa.Column("customer_id", sa.BigInteger))
    attached = sa.text("customer_id IS NOT NULL")
    op.create_index(
        "dedup_skipped_by_customer",
        "dedup_skipped",
        ["customer_id"],
        postgresql_where=attached,
        sqlite_where=attached,
    )
    op.create_table(
        "dedup_watched_keys",
        sa.Column("order_id", KEY, primary_key=True),
        sa.Column("key_hash", sa.BigInteger, primary_key=True, autoincrement=False),
        sqlite_with_rowid=False,
    )
    op.create_index("dedup_watched_keys_by_hash", "dedup_watched_keys", ["key_hash"])


def _index_people_for_search() -> None:
    """Make the search index's table, which `schema.migrate` then fills."""
    op.execute("ALTER TABLE dedup_customers DROP COLUMN search_text")
    op.create_index("dedup_orders_in_any_case", "dedup_orders", [sa.text("lower(order_id)")])
    op.create_table(
        "dedup_search_terms",
        sa.Column("term", KEY, nullable=False),
        sa.Column("holder", KEY, nullable=False),
    )
    op.create_index(
        "dedup_search_terms_by_term", "dedup_search_terms", ["term", "holder"], unique=True
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE dedup_search_terms REPLICA IDENTITY FULL")
        # The planner's samples would keep an erased person's name, and no query needs them.
        op.execute(
            "ALTER TABLE dedup_search_terms"
            " ALTER term SET STATISTICS 0, ALTER holder SET STATISTICS 0"
        )


def _let_operators_review_together() -> None:
    op.add_column("dedup_decisions", sa.Column("undone_by", sa.Text))
    op.add_column("dedup_decisions", sa.Column("undone_at", INSTANT))
    op.create_table(
        "dedup_open_cases",
        sa.Column("operator", KEY, primary_key=True),
        sa.Column("order_id", KEY, nullable=False),
        sa.Column("order_person_id", KEY, nullable=False),
        sa.Column("until", INSTANT, nullable=False),
    )


def _allow_for_wrong_clocks() -> None:
    op.add_column("dedup_orders", sa.Column("last_believed", sa.Text))
    op.add_column("dedup_orders", sa.Column("overruled", sa.Text))
    op.add_column("dedup_messages", sa.Column("failed_at", INSTANT))
    # Nobody noted who was skipped as unborn, so the skipped people are looked through once.
    op.execute(
        """INSERT INTO dedup_state SELECT 'next_birth', '"0001-01-01"'"""
        " WHERE EXISTS (SELECT 1 FROM dedup_skipped)"
    )


def _name_the_sources() -> None:
    """The one source so far becomes the unnamed one, with its cursor."""
    op.add_column("dedup_messages", sa.Column("source", KEY))
    state, connection = (
        sa.table("dedup_state", sa.column("name"), sa.column("value")),
        op.get_bind(),
    )
    its_own = state.c.name.in_(["cursor", "source_checked_to", "store_checked_to"])
    rows = connection.execute(state.select().where(its_own))
    unnamed = {name: json.loads(value) for name, value in rows}
    connection.execute(state.delete().where(its_own))
    if unnamed.get("cursor"):
        connection.execute(state.insert().values(name="sources", value=json.dumps({"": unnamed})))
        # It has been polled, so any process is to say when nobody polls it.
        connection.execute(state.insert().values(name="jobs", value=json.dumps({"source": {}})))


def _recognise_erased_people() -> None:
    """Give erasures their hashes. The earlier ones have none, and go on blocking their seats."""
    op.execute("CREATE TEMPORARY TABLE dedup_seat_blocks AS SELECT * FROM dedup_erasures")
    op.drop_table("dedup_erasures")
    op.create_table(
        "dedup_erasures",
        sa.Column("order_id", KEY, primary_key=True),
        sa.Column("order_person_id", KEY, primary_key=True),
        sa.Column("at", INSTANT, nullable=False),
        sa.Column("operator", sa.Text, nullable=False),
        sa.Column("id", KEY, primary_key=True),
        sa.Column("data", sa.Text, nullable=False),
    )
    op.execute("INSERT INTO dedup_erasures SELECT *, '', '[2]' FROM dedup_seat_blocks")
    op.drop_table("dedup_seat_blocks")
    op.add_column(
        "dedup_decisions", sa.Column("kept_for", sa.Text, nullable=False, server_default="")
    )


def _suggest_duplicates() -> None:
    """Make the table of possible duplicates, which the rebuild under the new rules fills."""
    op.create_table(
        "dedup_suggestions",
        sa.Column("a_order_id", KEY, primary_key=True),
        sa.Column("a_person_id", KEY, primary_key=True),
        sa.Column("b_order_id", KEY, primary_key=True),
        sa.Column("b_person_id", KEY, primary_key=True),
        sa.Column("rule", sa.Text, nullable=False),
        sa.Column("rank", sa.Integer, nullable=False),
    )


def _keep_people_out_of_statistics() -> None:
    """Stop PostgreSQL from sampling personal columns into pg_stats, and drop what it has there."""
    connection = op.get_bind()
    if connection.dialect.name != "postgresql":
        return
    personal = connection.execute(
        sa.text(
            "SELECT table_name, column_name, collation_name FROM information_schema.columns"
            " JOIN pg_tables ON (schemaname, tablename) = (table_schema, table_name)"
            " WHERE table_schema = current_schema() AND table_name ~ '^dedup_[a-z_]+$'"
            " AND data_type = 'text'"
            " AND column_name IN ('identity', 'data', 'sale', 'payload', 'note')"
        )
    )
    for table, column, collation in personal.all():
        # Giving a column the type that it has drops its statistics, and rewrites nothing.
        op.execute(
            f'ALTER TABLE {table} ALTER {column} TYPE text COLLATE "{collation or "default"}",'
            f" ALTER {column} SET STATISTICS 0"
        )
