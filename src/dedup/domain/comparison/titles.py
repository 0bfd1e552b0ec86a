"""Titles that airline systems glue to a name: MRMAREK, ANNAMRS."""

from collections.abc import Iterable

from dedup.domain.normalisation.folding import squeezed

_SHORTEST_NAME = 3


class GluedTitles:
    def __init__(self, titles: Iterable[str]) -> None:
        self._titles = tuple(sorted(squeezed(titles), key=lambda title: (-len(title), title)))

    def readings(self, word: str) -> list[str]:
        """List what the word would be without a title at either end. Most words give nothing."""
        found = []
        if word.endswith(self._titles):
            found += [word.removesuffix(title) for title in self._titles if word.endswith(title)]
        if word.startswith(self._titles):
            found += [word.removeprefix(title) for title in self._titles if word.startswith(title)]
        return [name for name in found if len(name) >= _SHORTEST_NAME]
