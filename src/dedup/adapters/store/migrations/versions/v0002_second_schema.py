"""The second schema. Each step is a function, and none imports the product's own tables."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Text(), "sqlite")


def upgrade() -> None:
    _keep_causes_translatable()


def _keep_causes_translatable() -> None:
    op.add_column("dedup_messages", sa.Column("error_phrase", sa.Text))
