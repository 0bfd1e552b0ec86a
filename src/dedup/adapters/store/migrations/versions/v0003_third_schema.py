"""The third schema. Each step is a function, and none imports the product's own tables."""

import json
from datetime import datetime, timedelta

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
# SQLite keeps a table in the order of a key of just this type.
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _let_decisions_follow_their_people()
    _keep_samples()
    _keep_households()
    _note_earlier_expiries()


def _let_decisions_follow_their_people() -> None:
    """The rebuild traces the stored decisions, since that takes the rules."""
    op.add_column("dedup_decisions", sa.Column("now", sa.Text))
    op.create_table(
        "dedup_traces",
        sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("serial", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("order_id", KEY, nullable=False),
        sa.Column("sought", KEY, nullable=False),
        sa.Column("data", sa.Text, nullable=False),
    )
    op.create_index("dedup_traces_by_order", "dedup_traces", ["order_id"])
    op.create_index("dedup_traces_by_sought", "dedup_traces", ["sought"])
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE dedup_traces ALTER data SET STATISTICS 0")


def _keep_samples() -> None:
    op.create_table(
        "dedup_samples",
        sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
        *(
            sa.Column(name, KEY, nullable=False)
            for name in ("a_order_id", "a_person_id", "b_order_id", "b_person_id")
        ),
        sa.Column("rule", sa.Text, nullable=False),
        sa.Column("after_decision", sa.BigInteger, nullable=False),
    )


def _keep_households() -> None:
    """The rebuild marks every customer as due for a household."""
    op.create_table(
        "dedup_households",
        sa.Column("customer_id", SERIAL, primary_key=True, autoincrement=False),
        sa.Column("household_id", sa.BigInteger, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )
    op.create_index("dedup_households_by_id", "dedup_households", ["household_id"])
    op.create_table(
        "dedup_households_due",
        sa.Column("customer_id", SERIAL, primary_key=True, autoincrement=False),
    )


def _note_earlier_expiries() -> None:
    """Format 2 kept no cut-off. The day after the newest order of an expired person will do."""
    connection = op.get_bind()
    sales = connection.scalars(
        sa.text(
            "SELECT sale FROM dedup_erasures"
            " JOIN dedup_skipped USING (order_id, order_person_id)"
            " JOIN dedup_orders USING (order_id)"
            " WHERE reason = 'erased' AND sale IS NOT NULL"
            " AND at IN (SELECT at FROM dedup_access_log WHERE action = 'expire')"
        )
    )
    # A sale ends with its time, amount, currency, details and items, in either format.
    times = filter(None, (json.loads(sale)[-5] for sale in sales))
    if newest := max(map(datetime.fromisoformat, times), default=None):
        connection.execute(
            sa.text("INSERT INTO dedup_state (name, value) VALUES ('expired_before', :day)"),
            {"day": json.dumps(str(newest.date() + timedelta(days=1)))},
        )
