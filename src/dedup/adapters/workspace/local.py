"""Runs a large job's tasks, in this process or in a pool of workers."""

import gc
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack
from itertools import chain, islice
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from threading import Event, Thread
from typing import Self, TypeVar

from loky import ProcessPoolExecutor

from dedup.adapters.workspace.spill import SqliteSpool
from dedup.application.collector import collector_paused
from dedup.domain.errors import Unavailable
from dedup.domain.phrases import phrase

T = TypeVar("T")

# Fewer tasks are done before the workers could have started.
_WORTH_A_POOL = 4


class LocalWorkspace:
    """With one worker it starts no process. On leaving it, its processes and files are gone."""

    def __init__(self, workers: int | None = None) -> None:
        self._workers = workers or 1
        self._pool: ProcessPoolExecutor | None = None
        self._owned = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._owned.close()

    def spool(self) -> SqliteSpool:
        spool = SqliteSpool()
        self._owned.callback(spool.close)
        return spool

    def would_share(self, tasks: int) -> bool:
        return bool(self._pool) or (self._workers > 1 and tasks >= _WORTH_A_POOL)

    def run(self, tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
        tasks = iter(tasks)
        if self._workers > 1 and not self._pool:
            first = list(islice(tasks, _WORTH_A_POOL))
            self._pool = self._start_pool() if self.would_share(len(first)) else None
            tasks = chain(first, tasks)
        return self._in(self._pool, tasks) if self._pool else map(_do_here, tasks)

    def _start_pool(self) -> ProcessPoolExecutor:
        pool = ProcessPoolExecutor(
            self._workers, initializer=_become_a_worker, initargs=[os.getpid()]
        )
        self._owned.callback((left := Event()).set)
        self._owned.callback(pool.shutdown, kill_workers=True)
        watched = pool._processes, pool._result_queue._writer, left
        Thread(target=_hang_up_at_a_death, args=watched, daemon=True).start()
        return pool

    def _in(self, pool: ProcessPoolExecutor, tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
        # The pool's own `map` takes all the tasks at once.
        running: deque[Future[T]] = deque()
        try:
            for task in tasks:
                running.append(pool.submit(_do_apart, task))
                if len(running) > self._workers + 1:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenExecutor:
            raise Unavailable(
                phrase(
                    "worker_died",
                    "A worker process ended before its work was done, perhaps for lack of memory. "
                    "Try again, or set `workers = 1`.",
                )
            ) from None


def _do_here(task: Callable[[], T]) -> T:
    with collector_paused():
        return task()


def _do_apart(task: Callable[[], T]) -> T:
    # What earlier tasks have cached is frozen, or every collection would go through it again.
    gc.collect()
    gc.freeze()
    return task()


def _hang_up_at_a_death(workers: dict[int, BaseProcess], results: Connection, left: Event) -> None:
    """Close every writing end of the results' pipe once a worker has died.

    The pool would wait for ever for the rest of a result that the worker had begun to send.
    """
    while not left.wait(0.2):
        # One that retires in good order is taken off the list before it ends.
        if any(wait([it.sentinel], 0) and pid in workers for pid, it in workers.copy().items()):
            for worker in workers.copy().values():
                worker.terminate()
            results.close()
            return


def _become_a_worker(parent: int) -> None:
    # Ctrl-C reaches the whole process group, and the parent decides when to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    """A pool's workers would otherwise wait for ever for a parent that was killed."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
