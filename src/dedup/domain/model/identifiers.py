"""The numbers that name a person, such as a PESEL, and how far each kind can be trusted."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Final, Literal, NamedTuple, Self, TypeAlias

import attrs

Kind: TypeAlias = Literal["exclusive", "personal", "shared", "account"]


@attrs.frozen
class Identifier:
    """One sort of number that orders may give for a person.

    `kind` says what it proves. An `exclusive` number joins, and two of them part. A `personal` one
    is strong evidence, but is renewed. A `shared` one is only support. An `account` follows the
    LDE id's rules, and is the only kind that is stored in clear.
    """

    kind: Kind
    # The python-stdnum module that validates it, such as "pl.pesel".
    check: str | None = None
    # What its column may be called in files, besides the identifier's own name.
    columns: tuple[str, ...] = ()


LDE_ID: Final = "lde_id"
BUILT_IN: Final[Mapping[str, Identifier]] = MappingProxyType(
    {
        "pesel": Identifier("exclusive", "pl.pesel", ("nr pesel", "numer pesel", "pesel number")),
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


def name_in(key: str) -> str:
    """Return the identifier's name: 'x:pesel:8f3…' gives 'pesel'."""
    return key.split(":", 2)[1]
