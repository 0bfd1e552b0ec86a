"""The word lists in `words/`, and what a company adds to them."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import attrs

from dedup.domain.sections import UNSET_LIST, UNSET_TABLE, checked


@attrs.frozen(field_transformer=checked)
class ExtraWords:
    """Additions to the built-in lists. Each field is named for the list that it extends."""

    female_names: tuple[str, ...] = UNSET_LIST
    male_names: tuple[str, ...] = UNSET_LIST
    common_first_names: tuple[str, ...] = UNSET_LIST
    female_diminutives: Mapping[str, tuple[str, ...]] = UNSET_TABLE
    male_diminutives: Mapping[str, tuple[str, ...]] = UNSET_TABLE
    name_spellings: tuple[tuple[str, ...], ...] = UNSET_LIST
    kindred_names: tuple[tuple[str, ...], ...] = UNSET_LIST
    very_common_surnames: tuple[str, ...] = UNSET_LIST
    common_surnames: tuple[str, ...] = UNSET_LIST
    titles: tuple[str, ...] = UNSET_LIST
    placeholder_names: tuple[str, ...] = UNSET_LIST
    placeholder_first_names: tuple[str, ...] = UNSET_LIST
    placeholder_surnames: tuple[str, ...] = UNSET_LIST
    placeholder_erasures: tuple[str, ...] = UNSET_LIST
    placeholder_qualifiers: tuple[str, ...] = UNSET_LIST
    placeholder_full_names: tuple[str, ...] = UNSET_LIST
    placeholder_mailboxes: tuple[str, ...] = UNSET_LIST
    placeholder_email_domains: tuple[str, ...] = UNSET_LIST
    placeholder_phones: tuple[str, ...] = UNSET_LIST
    placeholder_values: tuple[str, ...] = UNSET_LIST
    placeholder_birth_dates: tuple[str, ...] = UNSET_LIST
    street_prefixes: tuple[str, ...] = UNSET_LIST
    street_honorifics: tuple[str, ...] = UNSET_LIST
    flat_words: tuple[str, ...] = UNSET_LIST
    name_notes: tuple[str, ...] = UNSET_LIST


class Vocabulary(ExtraWords):
    """The whole lists: the built-in words, then the company's."""

    __slots__ = ()

    def __init__(self, **lists: Any) -> None:
        # Not converted as settings are, since their repr is part of the rules' fingerprint.
        for name, words in lists.items():
            object.__setattr__(self, name, words)


def vocabulary_with(extra: ExtraWords) -> Vocabulary:
    return Vocabulary(**joined_lists(built_in_lists(), attrs.asdict(extra, recurse=False)))


def joined_lists(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """Append each list, or table of lists, to the one of the same name."""
    lists: dict[str, Any] = {}
    for name in {**first, **second}:
        own, added = first.get(name), second.get(name)
        if isinstance(own, Mapping) or isinstance(added, Mapping):
            lists[name] = joined_lists(own or {}, added or {})
        else:
            lists[name] = (*(own or ()), *(added or ()))
    return lists


@cache
def built_in_lists(names: tuple[str, ...] | None = None) -> Mapping[str, Any]:
    """Read the product's own lists, from all its files or from some."""
    folder = files(__package__).joinpath("words")
    lists: dict[str, Any] = {}
    for name in names or sorted(file.name for file in folder.iterdir()):
        lists = joined_lists(lists, tomllib.loads(folder.joinpath(name).read_text("utf-8")))
    return lists
