"""A throw-away PostgreSQL server, started from the installed binaries."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import sqlalchemy as sa


def find_binaries():
    """The folder that holds initdb, or None."""
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    return Path(initdb).resolve().parent if initdb else None


class Server:
    """Any server on which we may create databases."""

    def __init__(self, url):
        self.url = url

    def execute(self, statement):
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(statement)

    def create_database(self, encoding=None):
        name = f"dedup_test_{uuid.uuid4().hex[:12]}"
        options = f"ENCODING {encoding!r} LOCALE 'C' TEMPLATE template0" if encoding else ""
        self.execute(f"CREATE DATABASE {name} {options}")
        return sa.make_url(self.url).set(database=name).render_as_string(hide_password=False)

    def drop_database(self, url):
        self.execute(f"DROP DATABASE IF EXISTS {sa.make_url(url).database} WITH (FORCE)")


class OwnServer(Server):
    """A server of our own, which a test may also stop and start."""

    def __init__(self, binaries, settings=("fsync=off",)):
        self.binaries = binaries
        self._settings = settings
        self._folder = Path(tempfile.mkdtemp(prefix="dedup-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._port = probe.getsockname()[1]
        super().__init__(f"postgresql://postgres@127.0.0.1:{self._port}/postgres")

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        self.start()
        return self

    def __exit__(self, *_):
        if self.running:
            self.stop()
        shutil.rmtree(self._folder)

    @property
    def running(self):
        return (self._folder / "data/postmaster.pid").exists()

    def start(self):
        settings = [f"port={self._port}", "listen_addresses=127.0.0.1", *self._settings]
        options = " ".join(f"-c {setting}" for setting in settings)
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", f"{options} -k {self._folder}")

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "-w", "-m", mode)

    def _run(self, program, *arguments):
        subprocess.run(
            [self.binaries / program, "-D", "data", *arguments],
            cwd=self._folder,
            user=self._user,
            check=True,
            stdout=subprocess.DEVNULL,
        )
