"""What the gate and the application hand to each route."""

from typing import Annotated

from fastapi import Depends, Request

from dedup.entrypoints.library.deduplicator import Deduplicator
from dedup.entrypoints.web.logins import Caller


async def _dedup(request: Request) -> Deduplicator:
    dedup: Deduplicator = request.app.state.dedup
    return dedup


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


Dedup = Annotated[Deduplicator, Depends(_dedup)]
Who = Annotated[Caller, Depends(_caller)]
