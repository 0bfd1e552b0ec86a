"""Lets the other sources go on when one fails."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self

from dedup.application.retries import describe
from dedup.domain.errors import Unavailable


class Setbacks:
    """The failures of sources during one piece of work. They are raised when its block ends."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._sources = list(sources)
        self._errors: dict[str, Exception] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None:
            self.raise_any()

    @property
    def working(self) -> list[str]:
        return [source for source in self._sources if source not in self._errors]

    @contextmanager
    def of(self, source: str) -> Iterator[None]:
        """Put off any error that the block raises, and give this source no more turns."""
        try:
            yield
        except Exception as error:
            self._errors[source] = error

    def raise_any(self) -> None:
        errors = list(self._errors.values())
        causes = dict.fromkeys(map(describe, errors))
        if len(causes) > 1:
            raise Unavailable(" ".join(causes)) from errors[0]
        if errors:
            raise errors[0]
