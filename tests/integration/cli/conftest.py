import gc
import json
import logging

import pytest
from click.testing import CliRunner

from dedup.entrypoints.cli import main
from tests.stores import copy_of_empty_store

ORDERS = """\
order_id,order_person_id,role,first_name,last_name,gender,birth_date,email,phone
A,P1,orderer,Jan,Kowalski,M,1990-05-15,jan@example.com,500 100 200
A,P2,passenger,Łucja,Żak,K,1992-02-11,jan@example.com,
B,P1,orderer,Jan,Kovalsky,M,1990-05-15,,
C,P1,orderer,Piotr,Nowak,M,,,
"""


class Shell:
    """Runs `dedup` in the test's folder. Unless told otherwise, it must succeed."""

    def __call__(self, line, *more, status=0, typed=None):
        result = CliRunner().invoke(main, [*line.split(), *more], typed, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, line):
        return json.loads(self(line, "--json").stdout)

    def rows(self, line="export"):
        """An export's last column, the household's id, is a hash, and is left out."""
        rows = self(line).stdout.splitlines()
        has_it = rows and rows[0].endswith(",household_id")
        return [row.rpartition(",")[0] for row in rows] if has_it else rows

    def error(self, line, *more, status):
        """A failure is one line on standard error, and no result."""
        result = self(line, *more, status=status)
        assert result.stdout == ""
        assert result.stderr.splitlines()[-1].startswith("Error: ")
        return result.stderr.splitlines()[-1]


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "orders.csv").write_text(ORDERS, "utf-8")
    # A command sets these for its whole process, which here is pytest's.
    logger, thresholds = logging.getLogger("dedup"), gc.get_threshold()
    level = logger.level
    monkeypatch.setattr(logger, "handlers", list(logger.handlers))
    monkeypatch.setattr(logger, "propagate", logger.propagate)
    yield Shell()
    logger.setLevel(level)
    gc.set_threshold(*thresholds)


@pytest.fixture
def loaded(shell, tmp_path, _empty_sqlite_store):
    """Jan is customer 1, flagged, on A and B; Łucja is customer 2; Piotr is skipped."""
    copy_of_empty_store(_empty_sqlite_store, tmp_path / "dedup.db")
    shell("import orders.csv")
    return shell
