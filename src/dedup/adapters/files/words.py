"""What the words in `words.toml` stand for."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal, TypeAlias

from dedup.adapters.files.cells import keyword

Kind: TypeAlias = Literal["columns", "statuses", "roles"]


def meaning(kind: Kind, word: str) -> str | None:
    """`Płeć` is the column `gender`; `ANULOWANE` is the status `cancelled`."""
    return _meanings(kind).get(keyword(word))


@cache
def _meanings(kind: Kind) -> dict[str, str]:
    lists = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
    return {keyword(word): name for name, words in lists[kind].items() for word in (name, *words)}
