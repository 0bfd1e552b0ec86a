"""Invented addresses, phones and e-mails."""

from itertools import count

import attrs
from anyascii import anyascii

from dedup.demo.catalogue import catalogue
from dedup.demo.dice import Dice, by_rank

# Reserved for examples, so no mail can reach anybody.
_DOMAINS = ("example.com", "example.org", "example.net")
_MOBILE_PREFIXES = ("50", "51", "53", "60", "66", "69", "72", "78", "79", "88")


@attrs.frozen
class Address:
    street: str
    house: int
    flat: int | None
    postal_code: str
    city: str


@attrs.frozen
class Contact:
    email: str
    # Nine national digits.
    phone: str


class Contacts:
    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        self._cities = by_rank(catalogue().cities, 3)
        self._serials = count(1)

    def address(self) -> Address:
        dice = self._dice
        city, district = dice.roll(self._cities)
        return Address(
            street=dice.pick(catalogue().streets),
            house=dice.between(1, 140),
            flat=dice.between(1, 60) if dice.chance(0.55) else None,
            postal_code=f"{district}-{dice.between(1, 999):03}",
            city=city,
        )

    def contact(self, owner: str) -> Contact:
        dice = self._dice
        mailbox = anyascii(owner).lower().replace(" ", ".").replace("'", "")
        return Contact(
            email=f"{mailbox}{next(self._serials)}@{dice.pick(_DOMAINS)}",
            phone=f"{dice.pick(_MOBILE_PREFIXES)}{dice.between(1_000_000, 9_999_999)}",
        )
