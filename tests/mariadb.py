"""A throw-away MariaDB server, started from the installed binaries."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import closing
from pathlib import Path

import pymysql
import sqlalchemy as sa

# So that tests may quote names as they do on the other engines. The adapter's sessions do not.
_STANDARD_SQL = "SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES', time_zone = '+00:00'"
_SMALL_AND_QUICK = (
    "--innodb-log-file-size=8M",
    "--innodb-buffer-pool-size=32M",
    "--innodb-flush-log-at-trx-commit=2",
    "--debug-no-sync",
)


def find_server():
    """The path of mariadbd, or None."""
    return shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


class Session:
    """A connection that, like sqlite3's and psycopg's, can execute a statement itself."""

    def __init__(self, url):
        url = sa.make_url(url)
        self._connection = pymysql.connect(
            host=url.host,
            port=url.port,
            user=url.username,
            database=url.database,
            autocommit=True,
            init_command=_STANDARD_SQL,
        )
        self.cursor, self.close = self._connection.cursor, self._connection.close

    def execute(self, statement, parameters=None):
        cursor = self.cursor()
        cursor.execute(statement, parameters)
        return cursor


class MariaDbServer:
    """A server of our own on loopback, which a test may also stop and start."""

    def __init__(self, program):
        self._program, self._process = program, None
        self._folder = Path(tempfile.mkdtemp(prefix="dedup-mariadb-"))
        self._options = ["--no-defaults", f"--datadir={self._folder}/data", *_SMALL_AND_QUICK]
        if os.geteuid() == 0:
            shutil.chown(self._folder, "nobody")
            self._options.append("--user=nobody")
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._port = probe.getsockname()[1]
        self.url = f"mariadb://root@127.0.0.1:{self._port}"

    def __enter__(self):
        login = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(
            ["mariadb-install-db", *self._options, *login], check=True, stdout=subprocess.DEVNULL
        )
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        log = self._folder / "log"
        with log.open("a") as output:
            self._process = subprocess.Popen(
                [
                    self._program,
                    *self._options,
                    "--bind-address=127.0.0.1",
                    f"--port={self._port}",
                    f"--socket={self._folder}/socket",
                    "--skip-name-resolve",
                    # Not UTC, so that nothing can depend on the server's zone unnoticed.
                    "--default-time-zone=+05:30",
                ],
                stderr=output,
            )
        while self._process.poll() is None:
            try:
                return self.execute("SELECT 1")
            except pymysql.OperationalError:
                time.sleep(0.05)
        raise RuntimeError(log.read_text())

    def stop(self):
        self._process.kill()
        self._process.wait()

    def execute(self, statement):
        with closing(Session(self.url)) as session:
            session.execute(statement)

    def create_database(self, collation="utf8mb4_nopad_bin"):
        """By default its text compares exactly, as on the other engines."""
        name = f"dedup_test_{uuid.uuid4().hex[:12]}"
        self.execute(f"CREATE DATABASE {name} COLLATE {collation}")
        return f"{self.url}/{name}"

    def drop_database(self, url):
        self.execute(f"DROP DATABASE IF EXISTS {sa.make_url(url).database}")
