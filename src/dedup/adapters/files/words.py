"""What the words in `words.toml` stand for."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, Final, Literal, NamedTuple

from dedup.adapters.files.cells import keyword
from dedup.domain.privacy.columns import words_in_header

# How surely a column is a field: the user says so, it has the field's own name, or a usual one.
# Higher ranks are other systems' names, which count only when nothing better is there.
MAPPED: Final = 0
NAMED: Final = 1
USUAL: Final = 2

_HINT = re.compile(r"\(([^()]*)\)\s*$|\[([^\[\]]*)\]\s*$")


class HeaderMatch(NamedTuple):
    rank: int
    field: str


def fields() -> list[str]:
    """Name the fields that a column can be read as, beside identifiers."""
    return list(_lists()["columns"])


def claim_of(header: str) -> HeaderMatch | None:
    """Say which field a header names: `Płeć (K/M)` is `gender`, and `Telefon domowy` is `phone`."""
    bare = keyword(_HINT.sub("", header[:200]))
    if claim := _claims().get(keyword(header)) or _claims().get(bare):
        return claim
    for field in ("email", "phone"):
        if has_word(header, field) and has_only(header, field, "own"):
            return HeaderMatch(len(_claims()), field)
    return None


def hint_in(header: str) -> str:
    """`Kwota (EUR)` gives `EUR`."""
    found = _HINT.search(header[:200])
    return (found[1] or found[2] or "").strip() if found else ""


def has_word(header: str, kind: str) -> bool:
    """Say whether any word of a header is listed as one of a kind."""
    return any(map(_pattern(kind).fullmatch, words_in_header(header)))


def has_only(header: str, *kinds: str) -> bool:
    return all(
        any(_pattern(kind).fullmatch(word) for kind in kinds) for word in words_in_header(header)
    )


def meaning(kind: Literal["statuses", "roles", "answers"], word: str) -> str | None:
    """`ANULOWANE` is the status `cancelled`."""
    return _meanings(kind).get(keyword(word))


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    return re.compile("|".join(_lists()["header_words"][kind]).replace("*", "[a-z]*"))


@cache
def _meanings(kind: str) -> dict[str, str]:
    lists = _lists()[kind]
    return {keyword(word): name for name, words in lists.items() for word in (name, *words)}


@cache
def _claims() -> dict[str, HeaderMatch]:
    claims = {word: HeaderMatch(USUAL, field) for word, field in _meanings("columns").items()}
    for field, words in _lists()["fallback_columns"].items():
        claims |= {
            keyword(word): HeaderMatch(rank, field) for rank, word in enumerate(words, USUAL + 1)
        }
    return claims | {keyword(field): HeaderMatch(NAMED, field) for field in fields()}
