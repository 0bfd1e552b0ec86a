"""What all parts of the benchmark share: the data, the databases, the two revisions, the table."""

from itertools import count
from pathlib import Path

import attrs

from benchmarks.commands import CHECKOUT, Revision
from dedup.demo.bookings import write_bookings
from tests.postgres import Server

ENGINES = ("SQLite", "PostgreSQL")


@attrs.define
class Setting:
    orders: Path
    truth: Path
    earlier: Revision
    peer_script: Path | None
    folder: Path
    server: Server
    _numbers = count()
    _databases: list[str] = attrs.field(factory=list)

    @property
    def revisions(self):
        return self.earlier, CHECKOUT

    def new_database(self, engine="PostgreSQL"):
        if engine == "SQLite":
            return str(self.folder / f"{next(self._numbers)}.db")
        self._databases.append(self.server.create_database())
        return self._databases[-1]

    def drop_databases(self):
        while self._databases:
            self.server.drop_database(self._databases.pop())
        for file in self.folder.glob("*.db*"):
            file.unlink()

    def invented(self, rows, seed):
        folder = self.folder / f"{rows}-{seed}"
        if not folder.exists():
            folder.mkdir()
            write_bookings(folder, rows, seed=seed)
        return folder / "orders.csv"


def rows_in(file):
    with file.open("rb") as lines:
        return sum(1 for _ in lines) - 1


def print_head():
    print("| job | measured | compared with | target | met |\n|---|---|---|---|---|")


def print_row(job, measured, compared="", target="", met=None):
    verdict = {None: "", True: "yes", False: "no"}[met]
    print(f"| {job} | {measured} | {compared} | {target} | {verdict} |", flush=True)
