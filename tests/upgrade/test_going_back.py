"""The manual's restore takes a PostgreSQL store back to an earlier release's backup."""

import os
import re
import subprocess
from pathlib import Path

import psycopg
import pytest

from dedup import Deduplicator
from tests.postgres import find_binaries
from tests.upgrade.make_store import SETTINGS, the_day_after
from tests.upgrade.test_released_stores import RELEASED

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("documented", [True, False])
@pytest.mark.parametrize("release", RELEASED)
def test_a_restored_backup_can_be_migrated_again(
    new_postgres_database, tmp_path, release, documented
):
    postgres_url = new_postgres_database()

    def tables():
        with psycopg.connect(postgres_url) as connection:
            query = "SELECT tablename FROM pg_tables WHERE tablename LIKE 'dedup%'"
            return sorted(connection.execute(query).fetchall())

    def shell(script):
        path = f"{find_binaries()}{os.pathsep}{os.environ['PATH']}"
        environment = {**os.environ, "DEDUP_DB": postgres_url, "PATH": path}
        subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, check=True)

    def upgrade():
        with Deduplicator.connect(postgres_url, settings=SETTINGS, clock=the_day_after) as dedup:
            dedup.migrate()
            dedup.rebuild()
            assert dedup.check() == []

    (tmp_path / "examples").symlink_to(ROOT / "examples")
    manual = (ROOT / "docs/backup.md").read_text("utf-8")
    back_up, *restore = re.findall(r"(?m)^(?:pg_dump|pg_restore|psql) .*", manual)
    with psycopg.connect(postgres_url) as connection:
        connection.execute(
            (Path(__file__).with_name(release) / "postgresql.sql").read_text("utf-8")
        )
    before = tables()
    shell(back_up)
    upgrade()
    shell(
        "\n".join(restore) if documented else 'pg_restore --clean --dbname "$DEDUP_DB" store.dump'
    )
    assert (tables() == before) == documented
    upgrade()
