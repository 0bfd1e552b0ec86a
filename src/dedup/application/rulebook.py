"""The settings that decide groups and ids. The store keeps them, and a rebuild changes them."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from hashlib import sha256
from typing import Any, Final, TypeAlias

import attrs

from dedup.application.ports.records import StoreState
from dedup.application.ports.store import Store, UnitOfWork
from dedup.domain.errors import DedupError, OutOfDate, Refused
from dedup.domain.lifecycle.customer_ids import MergeIds
from dedup.domain.matching.matcher import Matcher
from dedup.domain.matching.released_rules import released_fingerprints
from dedup.domain.matching.rules import POLICIES_OF
from dedup.domain.model.identifiers import Identifier
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.domain.phrases import phrase
from dedup.domain.vocabulary import ExtraWords

# Besides the word lists, which are `words.titles` and so on, and the policies, `rules.NAME`.
RULE_SETTINGS: Final = ("merge_ids", "phone_region", "incomplete", "identifiers", "upgrades")
_POLICIES = {f"rules.{name}": "flag" for name in POLICIES_OF}
_LISTS = {f"words.{name}": none for name, none in attrs.asdict(ExtraWords()).items()}
MakeMatcher: TypeAlias = Callable[[ExtraWords, str, Identifiers], Matcher]


def as_recorded(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Turn settings into plain values, which compare alike before and after they are stored."""
    plain: dict[str, Any] = json.loads(json.dumps(settings, default=attrs.asdict))
    return plain


# `upgrades` has none here: a store that was never told leaves it to each program.
_DEFAULTS = as_recorded(
    {"merge_ids": "new", "phone_region": "PL", "incomplete": "skip", "identifiers": {}}
    | _LISTS
    | _POLICIES
)


class Rules:
    """One set of those settings, and the matcher that they make."""

    def __init__(self, settings: Mapping[str, Any], key: str | None, make: MakeMatcher) -> None:
        self.settings, self._key, self._make = {**_DEFAULTS, **settings}, key, make
        self.merge_ids: MergeIds = self.settings["merge_ids"]
        self.attaches_incomplete: bool = self.settings["incomplete"] == "attach"
        self.upgrades_itself: bool = self.settings.get("upgrades") != "manual"

    @cached_property
    def identifiers(self) -> Identifiers:
        added = {name: Identifier(**own) for name, own in self.settings["identifiers"].items()}
        return Identifiers(added, self._key)

    @cached_property
    def matcher(self) -> Matcher:
        matcher = self._make(self._words(), self.settings["phone_region"], self.identifiers)
        return matcher.with_policies({name: self.settings[f"rules.{name}"] for name in POLICIES_OF})

    @property
    def fingerprint(self) -> str:
        """Changes with anything that decides who gets which customer."""
        return f"{self.matcher.fingerprint}/{self._of_settings}"

    def have_grouped(self, fingerprint: str) -> bool:
        """Say whether a store's fingerprint was made with these settings, by any release."""
        if "/" in fingerprint:
            return fingerprint.endswith(self._of_settings)
        then = released_fingerprints(self._words(), self.settings["phone_region"], self.identifiers)
        return fingerprint in {own + "-attach" * self.attaches_incomplete for own in then}

    @cached_property
    def _of_settings(self) -> str:
        of_ids = ("merge_ids", "upgrades")
        changed = {
            name: value
            for name, value in self.settings.items()
            if name not in of_ids and value != _DEFAULTS.get(name)
        }
        return sha256(json.dumps(changed, sort_keys=True).encode()).hexdigest()[:12]

    def _words(self) -> ExtraWords:
        return ExtraWords(**{name.removeprefix("words."): self.settings[name] for name in _LISTS})


class Rulebook:
    """Gives a program the store's rules, and holds those that it was given against them."""

    def __init__(
        self, store: Store, given: Mapping[str, Any], key: str | None, make: MakeMatcher = Matcher
    ) -> None:
        self._store, self._given, self._rules = store, given, partial(Rules, key=key, make=make)
        self._latest: tuple[Mapping[str, Any], Rules] | None = None

    @property
    def current(self) -> Rules:
        """The rules as the store last showed them. Without a store, they are the given ones."""
        if self._latest is None:
            with suppress(DedupError):
                if self._store.exists():
                    with self._store.reading() as uow:
                        self.under(uow.state.get())
        return self._latest[1] if self._latest else self._of_a_new_store

    def under(self, state: StoreState) -> Rules:
        """Return the store's rules. What it has not recorded is as it was given."""
        latest = self._latest
        if latest is None or latest[0] != state.settings:
            same = self._of_a_new_store.settings == (
                own := {**_DEFAULTS, **self._given, **state.settings}
            )
            latest = state.settings, self._of_a_new_store if same else self._rules(own)
            self._latest = latest
        return latest[1]

    def after_a_rebuild(self, state: StoreState, changes: Mapping[str, str]) -> Rules:
        """Return the store's rules, with those given, and some changes, in their place."""
        for name, value in changes.items():
            if self._given.get(name, value) != value:
                raise Refused(
                    phrase(
                        "set_in_settings",
                        "This program's settings give {name} another value. Change it there, and "
                        "run `dedup rebuild`.",
                        name=name,
                    )
                )
        return self._rules({**state.settings, **self._given, **changes})

    def to_record(self, uow: UnitOfWork, *, grouping: bool) -> Mapping[str, Any]:
        """Return a new store's record: what was given, and with its first order the defaults."""
        state = uow.state.get()
        if "merge_ids" in state.settings and state.rules:
            return state.settings
        if not uow.orders.is_empty():
            return state.settings
        return self.under(state).settings if grouping else {**self._given, **state.settings}

    def objection(self, uow: UnitOfWork) -> OutOfDate | None:
        """Say why this program must not write, if its settings are not the store's."""
        state = uow.state.get()
        if differences := [
            f"{name} = {_shown(state.settings[name])}, not {_shown(value)}"
            for name, value in self._given.items()
            if state.settings.get(name, value) != value
        ]:
            return OutOfDate(
                phrase(
                    "other_settings",
                    "The store has other rules than this program was given: {differences}. Leave "
                    "those settings out, or change the store's with `dedup rebuild`.",
                    differences="; ".join(differences),
                )
            )
        if self.is_unrecorded(uow) and not self.under(state).have_grouped(state.rules):
            return OutOfDate(
                phrase(
                    "unrecorded_settings",
                    "The store was grouped under other rules than these words, phone_region, "
                    "identifiers and incomplete, and has no record of them. Run `dedup migrate` "
                    "with the settings that grouped it, or `dedup rebuild` to change to these.",
                )
            )
        return None

    def is_unrecorded(self, uow: UnitOfWork) -> bool:
        """Say whether the store has orders from a release that kept no record of its settings."""
        return "merge_ids" not in uow.state.get().settings and not uow.orders.is_empty()

    @cached_property
    def _of_a_new_store(self) -> Rules:
        return self._rules(self._given)


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 100 else f"{text[:99]}…"
