"""Validates identifiers, and replaces each with a keyed hash before anything else sees it."""

import hmac
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Protocol, runtime_checkable

import attrs

from dedup.domain.model.identifiers import (
    BUILT_IN,
    LDE_ID,
    PREFIX_OF,
    Check,
    HashedNumber,
    Identifier,
    check_named,
)
from dedup.domain.model.orders import Person
from dedup.domain.normalisation.folding import squeeze, visible
from dedup.domain.normalisation.memo import Memo

_LONGEST = 64
# A spreadsheet turns 04250664201 into 4250664201, or into 4250664201.0.
_AS_A_FLOAT = re.compile(r"\s*(\d+)[.,]0+\s*")
# It rounds a long one to 8.5E+10, which many people then share.
_ROUNDED = re.compile(r"\s*\d[.,]?\d*[eE]\+\d+\s*")
_HINT = re.compile(r"[(\[].*")
_LOST_ZEROS = ("", "0", "00")
_NOT_A_DIGIT = re.compile(r"\D")
_RUNS = ("01234567890123456789", "98765432109876543210")


@runtime_checkable
class _TellsBirthDate(Protocol):
    def get_birth_date(self, number: str) -> date | None: ...


@runtime_checkable
class _TellsGender(Protocol):
    def get_gender(self, number: str) -> str | None: ...


@cache
def _readers_of(module: str) -> tuple[Check, _TellsBirthDate | None, _TellsGender | None]:
    """Ask once what a check can read from a number: asking takes longer than checking."""
    check = check_named(module)
    return (
        check,
        check if isinstance(check, _TellsBirthDate) else None,
        check if isinstance(check, _TellsGender) else None,
    )


def _checked(number: str, module: str) -> tuple[str, str, str] | None:
    """Return a valid number in its standard form, with any birth date and gender in it."""
    check, birth_date_in, gender_in = _readers_of(module)
    # Some checks raise for an odd number, and that must not hold up its order.
    with suppress(ValueError, LookupError):
        for zeros in _LOST_ZEROS if number.isdigit() else ("",):
            if check.is_valid(whole := zeros + number):
                born = birth_date_in.get_birth_date(whole) if birth_date_in else None
                gender = gender_in.get_gender(whole) if gender_in else None
                return check.compact(whole), born.isoformat() if born else "", gender or ""
    return None


class Identifiers:
    """The identifiers in use, with the secret key that hashes them, if there is one."""

    def __init__(self, added: Mapping[str, Identifier] | None = None, key: str | None = None):
        self._given = dict(added or {}), key
        self.by_name: Mapping[str, Identifier] = {**BUILT_IN, **(added or {})}
        # Those in `Person.identifiers`: all but the LDE id.
        self.further = tuple(name for name in self.by_name if name != LDE_ID)
        # Without the key, only accounts are read at all.
        self.readable = tuple(
            name for name in self.further if key or self.by_name[name].kind == "account"
        )
        self._name_of_column = {
            squeeze(column): name
            for name in self.further
            for column in (*self.by_name[name].columns, name)
        }
        # The identifier that a column holds, such as "passport" for "Nr paszportu"; else None.
        self.in_column = Memo[str, str | None](
            lambda text: self._name_of_column.get(squeeze(_HINT.sub("", text[:200]))), 1000
        )
        self._key = key.strip().encode(errors="surrogatepass") if key else None
        # Tells a store's key from another, and gives neither away.
        self.key_check = self._hash("") if key else None

    def __reduce__(self) -> tuple[object, ...]:
        return Identifiers, self._given

    @property
    def has_key(self) -> bool:
        return self._key is not None

    @property
    def rules(self) -> list[tuple[str, str]]:
        """All that grouping depends on. The key is no part of it."""
        return sorted((name, identifier.kind) for name, identifier in self.by_name.items())

    def as_stored(self, written: Mapping[str, str]) -> dict[str, str]:
        """Return what may be kept of a person's identifiers. Doing it twice changes nothing.

        Accounts stay in clear. The rest are hashed, or dropped if they are invalid or there is no
        key.
        """
        kept = {}
        for name in self.further:
            if not (text := str(written.get(name) or "")):
                continue
            if self.by_name[name].kind == "account":
                if _is_whole(text) and text.isprintable():
                    kept[name] = text
            elif self._key and (number := HashedNumber.parse(text) or self.hashed(name, text)):
                kept[name] = str(number)
        return kept

    def is_secret(self, column: str) -> bool:
        """Whether this is the name, or a column, of an identifier that is never kept in clear."""
        name = self.in_column[column]
        return name is not None and self.by_name[name].kind != "account"

    def without_copies(self, people: Sequence[Person], erased: Collection[str]) -> list[Person]:
        """Take erased people's own numbers off the others on an order, where a shop copied them."""
        theirs = {
            (name, text)
            for person in people
            if person.id in erased
            for name, text in (person.identifiers or {}).items()
            if name not in self.by_name or self.by_name[name].kind != "shared"
        }
        if not theirs:
            return list(people)
        return [
            attrs.evolve(person, identifiers=dict(person.identifiers.items() - theirs) or None)
            if person.identifiers
            else person
            for person in people
        ]

    def hashed(self, name: str, text: str) -> HashedNumber | None:
        """Hash a number as it was typed. An invalid one, or a filler, gives None."""
        number = plain_number(text)
        if number is None or self._key is None:
            return None
        module = self.by_name[name].check
        if not (facts := _checked(number, module) if module else (number, "", "")):
            return None
        number, born, gender = facts
        return HashedNumber(self._hash(f"{name}:{number.lstrip('0')}"), born, gender)

    def key_of(self, name: str, value: str) -> str:
        """Return the text under which an account, or a number's hash, is matched and indexed."""
        return f"{PREFIX_OF[self.by_name[name].kind]}{name}:{value}"

    def _hash(self, text: str) -> str:
        assert self._key is not None
        return hmac.digest(self._key, text.encode(), "sha256")[:16].hex()


def _is_whole(text: str) -> bool:
    return len(text) <= _LONGEST and not _ROUNDED.fullmatch(text)


def plain_number(text: str) -> str | None:
    """'fe 481920' gives 'FE481920'. Fillers such as 'brak' and 'AA1234567' give None."""
    if not _is_whole(text := visible(text)):
        return None
    number = squeeze(found[1] if (found := _AS_A_FLOAT.fullmatch(text)) else text).upper()
    digits = _NOT_A_DIGIT.sub("", number)
    # The last digit of a long filler may have been chosen to pass a check.
    body = digits[:-1] if len(digits) > 8 else digits
    patterned = len(set(body)) == 1 or any(body in run for run in _RUNS)
    return None if not digits.strip("0") or (len(digits) > 5 and patterned) else number
