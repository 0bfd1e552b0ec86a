"""One page of a list. An extra row tells whether there is more, so nothing is counted."""

from collections.abc import Callable, Sequence
from typing import Annotated, Final, Generic, Self, TypeVar

import attrs
from fastapi import Query, Request, Response

from dedup.entrypoints.web.page import address_of, redirect

T = TypeVar("T")

PAGE_SIZE: Final = 25
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]
# What an address may call a page's number. A customer's page has three lists.
_PARAMETERS = ("page", "history", "decisions")


class PastTheEnd(Exception):
    """A page was asked for that the list does not reach, as when its last rows have just gone."""


@attrs.frozen
class Paged(Generic[T]):
    rows: Sequence[T]
    number: int
    has_more: bool

    @classmethod
    def read(cls, fetch: Callable[[int, int], Sequence[T]], number: int) -> Self:
        """Read a page with `fetch`, which takes an offset and a limit, or raise `PastTheEnd`."""
        rows = fetch((number - 1) * PAGE_SIZE, PAGE_SIZE + 1)
        if number > 1 and not rows:
            raise PastTheEnd
        return cls(rows[:PAGE_SIZE], number, len(rows) > PAGE_SIZE)

    @classmethod
    def of(cls, rows: Sequence[T], number: int) -> Self:
        return cls.read(lambda offset, limit: rows[offset : offset + limit], number)

    @property
    def offset(self) -> int:
        return (self.number - 1) * PAGE_SIZE


def back_to_first_page(request: Request, _: PastTheEnd) -> Response:
    """Answer `PastTheEnd`, since an empty page would say that the whole list is empty."""
    return redirect(address_of(request), **dict.fromkeys(_PARAMETERS), notice="past_the_end")
