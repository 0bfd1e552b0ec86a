"""Runners forked from one warm process, so that a restart costs no imports and no word lists.

Each still runs the real `dedup run` in a process of its own, with its own connections.
"""

import multiprocessing
import os
import sys
from datetime import UTC, datetime, timedelta
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from unittest.mock import patch

from tests.integration.resilience.processes import PATIENCE_SECONDS, Process

CONTEXT = multiprocessing.get_context("forkserver")


class SharedClock:
    """The host's clock as the forked runners see it."""

    def __init__(self):
        self._error_days = CONTEXT.RawValue("d", 0)

    def __call__(self):
        return datetime.now(UTC) + timedelta(days=self._error_days.value)

    def be_wrong_by(self, days):
        self._error_days.value = days


class ForkedRunner(Process):
    def __init__(self, name, folder, environment, clock):
        self.name, self._log = name, folder / f"{name}.log"
        self._log.touch()
        _start_the_warm_process()
        environment = {**environment, "PGAPPNAME": name}
        self._child = CONTEXT.Process(target=_run, args=(folder, self._log, environment, clock))
        self._child.start()

    @property
    def alive(self):
        return self._child.is_alive()

    def send(self, number):
        os.kill(self._child.pid, number)

    def exit_status(self):
        self._child.join(PATIENCE_SECONDS)
        return self._child.exitcode

    def kill(self):
        self._child.kill()
        self._child.join()


# Once, since changing the environment can crash libpq while another thread connects.
@cache
def _start_the_warm_process():
    CONTEXT.set_forkserver_preload([f"{__package__}.warm_up"])
    paths = os.pathsep.join([str(Path(__file__).parents[3]), *sys.path])
    with patch.dict(os.environ, PYTHONPATH=paths):
        forkserver.ensure_running()


def _run(folder, log, environment, clock):
    from dedup.entrypoints.cli import main
    from dedup.entrypoints.library import container
    from tests.integration.resilience.warm_up import MATCHER

    os.chdir(folder)
    os.environ.update(environment)
    os.dup2(os.open(log, os.O_WRONLY), sys.stderr.fileno())
    container.Matcher = lambda *_: MATCHER
    container._now = clock
    main(["run"])
