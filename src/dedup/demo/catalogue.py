"""The raw material in `catalogue.toml`."""

import tomllib
from functools import cache
from importlib.resources import files

import attrs
import cattrs


@attrs.frozen
class Generation:
    until: int
    female: str
    male: str


@attrs.frozen
class Nation:
    share: int
    female: str
    male: str
    surnames: str


@attrs.frozen
class Catalogue:
    surname_stems: str
    surname_endings: str
    twin_names: list[tuple[str, str]]
    streets: list[str]
    cities: list[tuple[str, str]]
    destinations: list[tuple[str, int]]
    generations: list[Generation]
    nations: list[Nation]


@cache
def catalogue() -> Catalogue:
    text = files(__package__).joinpath("catalogue.toml").read_text("utf-8")
    return cattrs.Converter().structure(tomllib.loads(text), Catalogue)
