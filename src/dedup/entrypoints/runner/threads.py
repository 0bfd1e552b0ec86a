"""Waiting for threads in a way that Ctrl-C can interrupt."""

from threading import Thread

_SECONDS_AT_A_TIME = 0.5


def wait_for(*threads: Thread) -> None:
    """Join the threads. On Windows, no signal handler runs during a `join()` with no time-out."""
    for thread in threads:
        while thread.is_alive():
            thread.join(_SECONDS_AT_A_TIME)
