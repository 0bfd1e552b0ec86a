"""The numbers that name a person, such as a PESEL, and how far each kind can be trusted."""

import re
from collections.abc import Mapping
from importlib import import_module
from types import MappingProxyType
from typing import Final, Literal, NamedTuple, Protocol, Self, TypeAlias, cast

import attrs

from dedup.domain.sections import WrongSetting, checked

Kind: TypeAlias = Literal["exclusive", "personal", "shared", "account"]
_PESEL_CHECK = "pl.pesel"


class Check(Protocol):
    """A module of python-stdnum."""

    def is_valid(self, number: str) -> bool: ...
    def compact(self, number: str) -> str: ...


def check_named(module: str) -> Check:
    """Load a module of python-stdnum, such as 'pl.pesel'. It is slow to import, so only on use."""
    return cast(Check, import_module(f"stdnum.{module}"))


def _known_check(_: object, field: "attrs.Attribute[str | None]", module: str | None) -> None:
    if module not in (None, _PESEL_CHECK):
        try:
            check_named(module or "").is_valid("0")
        except (ImportError, AttributeError):
            raise WrongSetting(
                field.name, 'is not a module of python-stdnum. Name one such as "pl.pesel".'
            ) from None


@attrs.frozen(field_transformer=checked)
class Identifier:
    """One sort of number that orders may give for a person.

    `kind` says what it proves. An `exclusive` number joins, and two of them part. A `personal` one
    is strong evidence, but is renewed. A `shared` one is only support. An `account` follows the
    LDE id's rules, and is the only kind that is stored in clear.
    """

    kind: Kind
    # The python-stdnum module that validates it, such as "pl.pesel".
    check: str | None = attrs.field(default=None, validator=_known_check)
    # What its column may be called in files, besides the identifier's own name.
    columns: tuple[str, ...] = ()


LDE_ID: Final = "lde_id"
BUILT_IN: Final[Mapping[str, Identifier]] = MappingProxyType(
    {
        "pesel": Identifier("exclusive", _PESEL_CHECK, ("nr pesel", "numer pesel", "pesel number")),
        "passport": Identifier(
            "personal",
            columns=(
                "paszport",
                "nr paszportu",
                "numer paszportu",
                "seria i nr paszportu",
                "seria i numer paszportu",
                "passport no",
                "passport number",
            ),
        ),
        "loyalty_card": Identifier(
            "shared",
            columns=(
                "karta lojalnościowa",
                "nr karty lojalnościowej",
                "numer karty lojalnościowej",
                "karta stałego klienta",
                "nr karty stałego klienta",
                "numer karty stałego klienta",
                "loyalty card number",
                "loyalty number",
            ),
        ),
        # It has a field of its own on `Person`, and so a column like any other field.
        LDE_ID: Identifier("account"),
    }
)

# An identifier is matched and indexed as text: its kind's prefix, its name, a colon and its value.
EXCLUSIVE: Final = "x:"
PERSONAL: Final = "i:"
SHARED: Final = "s:"
ACCOUNT: Final = "l:"
PREFIX_OF: Final[Mapping[Kind, str]] = {
    "exclusive": EXCLUSIVE,
    "personal": PERSONAL,
    "shared": SHARED,
    "account": ACCOUNT,
}
# The kinds that name one person, so that their holders are compared however they differ.
NAMING: Final = (EXCLUSIVE, PERSONAL, ACCOUNT)
LDE: Final = f"{ACCOUNT}{LDE_ID}:"
# What is shown in place of a hashed number.
HIDDEN: Final = "•••"

_HASHED = re.compile(r"#([0-9a-f]{32})(?:\|(\d{4}-\d\d-\d\d|)\|([FM]?))?", re.ASCII)


class HashedNumber(NamedTuple):
    """What is kept of a number: its keyed hash, and the birth date and gender that it encodes."""

    hash: str
    birth_date: str = ""
    gender: str = ""

    def __str__(self) -> str:
        return "#" + ("|".join(self) if self.birth_date or self.gender else self.hash)

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Read it back from `Person.identifiers`. Any other text gives None."""
        found = _HASHED.fullmatch(text)
        return cls(*found.groups("")) if found else None


def shown(stored: Mapping[str, str]) -> dict[str, str]:
    """Return a person's identifiers for display: accounts in clear, and no hash."""
    return {name: HIDDEN if HashedNumber.parse(text) else text for name, text in stored.items()}


def name_in(key: str) -> str:
    """Return the identifier's name: 'x:pesel:8f3…' gives 'pesel'."""
    return key.split(":", 2)[1]
