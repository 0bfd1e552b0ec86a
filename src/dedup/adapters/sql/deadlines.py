"""Gives up on a PostgreSQL server that has gone silent.

A frozen server enforces no time-out, and its host still answers TCP's keep-alive probes.
"""

from time import monotonic
from typing import Any, TypeVar

import psycopg
import sqlalchemy as sa
from psycopg.abc import PQGen

T = TypeVar("T")


class Silence(psycopg.OperationalError):
    """The server has sent nothing for too long, and the connection is closed."""


class _Connection(psycopg.Connection[Any]):
    # For how many seconds the server may be silent.
    patience: float

    def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        return super().wait(self._unless_silent(gen), *arguments, **options)

    def _unless_silent(self, exchange: PQGen[T]) -> PQGen[T]:
        heard_at = monotonic()
        try:
            wanted = next(exchange)
            while True:
                # psycopg wakes several times a second, with nothing ready.
                if ready := (yield wanted):
                    heard_at = monotonic()
                elif monotonic() - heard_at > self.patience:
                    self.pgconn.finish()
                    raise Silence
                wanted = exchange.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result


def give_up_on_silence(engine: sa.Engine, seconds: float) -> None:
    """Give each connection this `patience`. A transaction may raise it until its end."""

    def connect(_: object, __: object, arguments: Any, options: Any) -> _Connection:
        driver = _Connection.connect(*arguments, **options)
        driver.patience = seconds
        return driver

    def check_in(driver: _Connection | None, _: object) -> None:
        if driver is not None:
            driver.patience = seconds

    sa.event.listen(engine, "do_connect", connect)
    sa.event.listen(engine, "checkin", check_in)
