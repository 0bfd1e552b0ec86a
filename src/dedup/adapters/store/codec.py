"""The layout of every JSON column of the store, and the one codec that reads and writes them.

A value is a JSON array: the storage format's number, then the fields in the order given here.
Format 1 wrote no number. To change a layout, append a field with a default, so that older rows
still read. Never remove or reorder one.
"""

from datetime import date, datetime
from decimal import Decimal
from typing import Any, Final, Generic, TypeVar

import msgspec

from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey

FORMAT: Final = 2

Texts = tuple[str, ...]


class _Fields(msgspec.Struct, array_like=True, gc=False):
    """Named fields, stored without their names."""


class _Versioned(_Fields):
    format: int


class PersonFields(_Fields):
    first_name: str | None
    last_name: str | None
    gender: str | None
    # An ISO date, or what was typed where no date could be read.
    birth_date: Any
    role: str
    email: str | None
    phone: str | None
    street: str | None
    postal_code: str | None
    city: str | None
    lde_id: str | None
    identifiers: dict[str, str] | None = None


class LinkData(_Versioned):
    person: PersonFields
    contacts: Texts
    lde_id: str | None
    party: tuple[int, ...]
    since: datetime
    stamped_at: datetime
    past_contacts: Texts
    identifiers: Texts = ()
    ordered_on: date | None = None
    copied: int = 0


class TravellerData(_Versioned):
    """`LinkData` with all left undecoded that households do not need."""

    person: msgspec.Raw
    contacts: Texts
    lde_id: msgspec.Raw
    party: msgspec.Raw
    since: datetime
    stamped_at: msgspec.Raw
    past_contacts: msgspec.Raw
    identifiers: Texts = ()
    ordered_on: date | None = None
    copied: int = 0


class SkippedData(_Versioned):
    person: PersonFields


class SaleData(_Versioned):
    lead_id: str | None
    ordered_at: datetime | None
    total_amount: Decimal | None
    currency: str | None
    details: dict[str, Any]
    # Each item's id and details.
    items: list[tuple[str, dict[str, Any]]]


class ProfileData(_Versioned):
    first_name: str
    last_name: str
    gender: str
    birth_date: date
    street: str | None
    postal_code: str | None
    city: str | None
    emails: Texts
    phones: Texts
    lde_ids: Texts
    names: Texts
    links: tuple[LinkKey, ...]
    doubts: tuple[Join, ...]
    rivals: tuple[Join, ...] = ()


class EventData(_Versioned):
    other_ids: tuple[int, ...]
    links: tuple[LinkKey, ...]
    rules: Texts


class ErasureData(_Versioned):
    salt: str = ""
    hashes: Texts = ()
    spared: tuple[Texts, ...] = ()
    lifted: bool = False
    erased: tuple[LinkKey, ...] = ()
    related: tuple[LinkKey, ...] = ()
    subject: str = ""


T = TypeVar("T", bound=_Versioned)


class Codec(Generic[T]):
    """Reads one layout in any format, and writes it in today's."""

    def __init__(self, layout: type[T], first_format: str = "[1,{}]") -> None:
        """`first_format` says where the fields of a format 1 row stand in today's layout."""
        self._first_format = first_format
        self._decode = msgspec.json.Decoder(layout).decode
        self._encode = msgspec.json.Encoder().encode

    def read(self, text: str) -> T:
        # No layout of format 1 begins with a number.
        if not text[1].isdigit():
            text = self._first_format.format(text[1:-1])
        return self._decode(text)

    def write(self, value: T) -> str:
        return self._encode(value).decode()


LINK: Final = Codec(LinkData)
TRAVELLER: Final = Codec(TravellerData)
SKIPPED: Final = Codec(SkippedData, first_format="[1,[{}]]")
SALE: Final = Codec(SaleData)
PROFILE: Final = Codec(ProfileData)
EVENT: Final = Codec(EventData)
ERASURE: Final = Codec(ErasureData)
