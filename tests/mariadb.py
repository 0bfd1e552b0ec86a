"""Throw-away MariaDB and MySQL servers, started from the installed binaries."""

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
_SMALL_AND_QUICK = ("--innodb-buffer-pool-size=32M", "--innodb-flush-log-at-trx-commit=2")


def _find(program):
    return shutil.which(program, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


def find_mariadb():
    """The path of mariadbd, or None."""
    return _find("mariadbd")


def find_mysql():
    """The path of MySQL's own mysqld, or None. MariaDB installs a link of that name."""
    found = os.environ.get("DEDUP_TEST_MYSQLD") or _find("mysqld")
    return found if found and Path(found).resolve().name != "mariadbd" else None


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

    scheme = "mariadb"
    # With it, text compares exactly, as on the other engines.
    exact_collation = "utf8mb4_nopad_bin"
    _own_options = ("--innodb-log-file-size=8M", "--debug-no-sync")

    def __init__(self, program):
        self._program, self._process = program, None
        self._folder = Path(tempfile.mkdtemp(prefix=f"dedup-{self.scheme}-"))
        self._options = ["--no-defaults", f"--datadir={self._folder}/data"]
        self._options += [*_SMALL_AND_QUICK, *self._own_options]
        if os.geteuid() == 0:
            shutil.chown(self._folder, "nobody")
            self._options.append("--user=nobody")
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._port = probe.getsockname()[1]
        self.url = f"{self.scheme}://root@127.0.0.1:{self._port}"

    def __enter__(self):
        installed = subprocess.run(self._installer(), capture_output=True, text=True)
        assert installed.returncode == 0, installed.stderr
        self.start()
        return self

    def _installer(self):
        login = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        return ["mariadb-install-db", *self._options, *login]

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

    def create_database(self):
        name = f"dedup_test_{uuid.uuid4().hex[:12]}"
        self.execute(f"CREATE DATABASE {name} COLLATE {self.exact_collation}")
        return f"{self.url}/{name}"

    def drop_database(self, url):
        self.execute(f"DROP DATABASE IF EXISTS {sa.make_url(url).database}")


class MySqlServer(MariaDbServer):
    scheme = "mysql"
    exact_collation = "utf8mb4_0900_bin"
    _own_options = (
        "--innodb-redo-log-capacity=8M",
        "--innodb-doublewrite=OFF",
        "--innodb-flush-method=nosync",
        "--skip-log-bin",
        "--performance-schema=OFF",
        # Or it would listen on a second port.
        "--mysqlx=OFF",
    )

    def _installer(self):
        login = self._folder / "login.sql"
        login.write_text("RENAME USER root@localhost TO root@'127.0.0.1';")
        return [self._program, *self._options, "--initialize-insecure", f"--init-file={login}"]
