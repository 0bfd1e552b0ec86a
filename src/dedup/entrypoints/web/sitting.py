"""An operator's way through a queue. It rides in the address, so each browser tab has its own."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

import attrs
from fastapi import Depends, Query, Response

from dedup.application.review.log import DecisionEntry
from dedup.domain.model.orders import LinkKey
from dedup.entrypoints.library.deduplicator import Deduplicator
from dedup.entrypoints.web.link_text import link_text
from dedup.entrypoints.web.page import redirect, url

Queue = Literal["merges", "duplicates", "sample"]
_PATHS: dict[Queue, str] = {
    "merges": "/review",
    "duplicates": "/review/duplicates",
    "sample": "/review/sample",
}
_MOST_UNDOS = 10
# That an address names.
MOST_LINKS = 26


@attrs.frozen
class Sitting:
    queue: Queue
    # The place in the queue of the case that was open last.
    after: tuple[str, ...]
    # The numbers of the decisions made so far, oldest first.
    made: tuple[int, ...]

    def at(self, place: Iterable[object]) -> Self:
        return attrs.evolve(self, after=tuple(map(str, place)))

    def url(self, path: str | None = None, /, **query: Any) -> str:
        """Give an address that carries this sitting on. Without a path, it is the next case's."""
        queue = self.queue if path and self.queue != "merges" else None
        carried = {"queue": queue, "after": self.after, "made": self.made}
        return url(path or _PATHS[self.queue], **carried | query)

    def onward(self, dedup: Deduplicator, decision: int, links: Iterable[LinkKey]) -> Response:
        """Go on after a decision: to the doubts that its links still have, or to the next case."""
        made = (*self.made, decision)[-_MOST_UNDOS:]
        for key in links if self.queue == "merges" else ():
            if (customer := dedup.customer_for(*key)) and customer.needs_review:
                return redirect(self.url(made=made, link=link_text(key), notice="saved"))
        return redirect(self.url(made=made, notice="saved"))

    def last_decision(self, dedup: Deduplicator) -> DecisionEntry | None:
        """Find the sitting's latest decision that still stands."""
        for number in reversed(self.made):
            for entry in dedup.review.log(state="stands", number=number):
                return entry
        return None


def _sitting(
    after: Annotated[list[str], Query(default_factory=list, max_length=3)],
    made: Annotated[list[int], Query(default_factory=list, max_length=20)],
    queue: Queue = "merges",
) -> Sitting:
    return Sitting(queue, tuple(after), tuple(made))


CurrentSitting = Annotated[Sitting, Depends(_sitting)]
