"""Keeps requests that wait for the store's writer from taking the threads that reads need."""

from collections.abc import AsyncIterator

from anyio import Semaphore
from anyio.lowlevel import RunVar
from anyio.to_thread import current_default_thread_limiter
from fastapi import Request

_THREADS_PER_LANE = 8
_lanes: RunVar[dict[str, Semaphore]] = RunVar("lanes")


async def keep_to_lane(request: Request) -> AsyncIterator[None]:
    """Give each POST route a few threads of its own. Its further requests wait without one."""
    if request.method != "POST":
        yield
        return
    lanes, route = _lanes.get({}), request.scope["route"].path
    if route not in lanes:
        lanes[route] = Semaphore(_THREADS_PER_LANE)
        current_default_thread_limiter().total_tokens += _THREADS_PER_LANE
        _lanes.set(lanes)
    async with lanes[route]:
        yield
