"""The third schema. Each step is a function, and none imports the product's own tables."""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    pass
