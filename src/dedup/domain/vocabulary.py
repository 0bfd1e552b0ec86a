"""The word lists in `words/`, and what a company adds to them."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import attrs

from dedup.domain.sections import checked


@attrs.frozen(field_transformer=checked)
class ExtraWords:
    """Additions to the built-in lists. Each field is named for the list that it extends."""

    female_names: tuple[str, ...] = ()
    male_names: tuple[str, ...] = ()
    common_first_names: tuple[str, ...] = ()
    female_diminutives: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict)
    male_diminutives: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict)
    name_spellings: tuple[tuple[str, ...], ...] = ()
    kindred_names: tuple[tuple[str, ...], ...] = ()
    very_common_surnames: tuple[str, ...] = ()
    common_surnames: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()
    placeholder_names: tuple[str, ...] = ()
    placeholder_first_names: tuple[str, ...] = ()
    placeholder_surnames: tuple[str, ...] = ()
    placeholder_erasures: tuple[str, ...] = ()
    placeholder_qualifiers: tuple[str, ...] = ()
    placeholder_full_names: tuple[str, ...] = ()
    placeholder_mailboxes: tuple[str, ...] = ()
    placeholder_email_domains: tuple[str, ...] = ()
    placeholder_phones: tuple[str, ...] = ()
    placeholder_values: tuple[str, ...] = ()
    placeholder_birth_dates: tuple[str, ...] = ()
    street_prefixes: tuple[str, ...] = ()
    street_honorifics: tuple[str, ...] = ()
    flat_words: tuple[str, ...] = ()
    name_notes: tuple[str, ...] = ()


class Vocabulary(ExtraWords):
    """The whole lists: the built-in words, then the company's."""

    __slots__ = ()

    def __init__(self, **lists: Any) -> None:
        # Not converted as settings are, since their repr is part of the rules' fingerprint.
        for name, words in lists.items():
            object.__setattr__(self, name, words)


def vocabulary_with(extra: ExtraWords) -> Vocabulary:
    lists: dict[str, Any] = {}
    for name, own in _built_in().items():
        added = getattr(extra, name)
        if isinstance(own, dict):
            lists[name] = {
                key: (*own.get(key, ()), *added.get(key, ())) for key in {**own, **added}
            }
        else:
            lists[name] = (*own, *added)
    return Vocabulary(**lists)


@cache
def _built_in() -> Mapping[str, Any]:
    lists: dict[str, Any] = {}
    for file in sorted(files(__package__).joinpath("words").iterdir(), key=lambda file: file.name):
        lists.update(tomllib.loads(file.read_text("utf-8")))
    return lists
