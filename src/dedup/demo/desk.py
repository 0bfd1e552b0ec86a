"""How a booking desk writes a person down, mistakes and all. Each mistake leaves a tag."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

import attrs
from anyascii import anyascii

from dedup.demo.contacts import Address, Contact
from dedup.demo.dice import Dice, Odds
from dedup.demo.households import Traveller
from dedup.demo.names import Names
from dedup.domain.model.orders import Person

# A person who lacks a key field. No matcher can place them, so scores leave them out.
INCOMPLETE = "incomplete"

_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEXT_KEY = {a: b for row in _KEYBOARD_ROWS for a, b in zip(row, row[1:] + row[-2], strict=True)}
_SOUNDALIKES = (("ó", "u"), ("rz", "ż"), ("ch", "h"), ("ąb", "omb"), ("ę", "en"), ("w", "v"))
_PHONE_FORMATS = ("{}{}{}", "{} {} {}", "{}-{}-{}", "+48{}{}{}", "+48 {} {} {}", "0048{}{}{}")


@attrs.define
class _KeyFields:
    first_name: str
    last_name: str
    female: bool
    born: date | None


_Mistake = Callable[[_KeyFields], None]


class Desk:
    def __init__(self, dice: Dice, names: Names) -> None:
        self._dice, self._names = dice, names
        # The weights are guesses: no real bookings were at hand to count.
        mistakes: dict[str, tuple[_Mistake, float]] = {
            "diminutive": (self._use_diminutive, 30),
            "second_name": (self._add_second_name, 10),
            "respelt": (self._respell, 8),
            "first_name_typo": (self._mistype_first_name, 8),
            "surname_typo": (self._mistype_surname, 12),
            "misheard": (self._mishear_surname, 6),
            "title": (self._add_title, 4),
            "names_swapped": (self._swap_names, 4),
            "wrong_gender": (self._flip_gender, 4),
            "date_slip": (self._slip_date, 10),
            INCOMPLETE: (self._leave_out, 6),
        }
        self._mistakes = Odds(((tag, make), weight) for tag, (make, weight) in mistakes.items())

    def write(
        self,
        traveller: Traveller,
        *,
        person_id: str,
        role: str,
        contact: Contact | None,
        address: Address | None,
        lde_id: str | None,
    ) -> tuple[Person, list[str]]:
        dice = self._dice
        fields = _KeyFields(
            traveller.first_name, traveller.last_name, traveller.female, traveller.born
        )
        tags = list(traveller.traits)
        if "foreigner" in tags and dice.chance(0.3):
            tags += _tag_if_changed("respelt", self._respell, fields)
        # One careless entry in ten has a second mistake.
        if dice.chance(0.14):
            for _ in range(2 if dice.chance(0.1) else 1):
                if INCOMPLETE not in tags:
                    tags += _tag_if_changed(*dice.roll(self._mistakes), fields)
        first_name, last_name = self._styled(fields.first_name, fields.last_name)
        person = Person(
            id=person_id,
            role=role,
            first_name=first_name or None,
            last_name=last_name,
            gender=("F" if dice.chance(0.1) else "K") if fields.female else "M",
            birth_date=fields.born,
            email=self._email(contact.email) if contact else None,
            phone=self._phone(contact.phone) if contact else None,
            street=self._street(address) if address else None,
            postal_code=address.postal_code if address else None,
            city=address.city if address else None,
            lde_id=lde_id,
        )
        return person, tags

    def _styled(self, first_name: str, last_name: str) -> tuple[str, str]:
        if self._dice.chance(0.1):
            first_name, last_name = anyascii(first_name), anyascii(last_name)
        if self._dice.chance(0.1):
            recase = str.upper if self._dice.chance(0.8) else str.lower
            return recase(first_name), recase(last_name)
        return first_name, last_name

    def _email(self, email: str) -> str | None:
        if self._dice.chance(0.08):
            return "brak@example.com" if self._dice.chance(0.2) else None
        return email.capitalize() if self._dice.chance(0.08) else email

    def _phone(self, digits: str) -> str | None:
        if self._dice.chance(0.08):
            return "000000000" if self._dice.chance(0.2) else None
        return self._dice.pick(_PHONE_FORMATS).format(digits[:3], digits[3:6], digits[6:])

    def _street(self, address: Address) -> str:
        prefix = self._dice.pick(("ul. ", "ul. ", "", "Ulica "))
        flat = f"{self._dice.pick(('/', '/', ' m. '))}{address.flat}" if address.flat else ""
        return f"{prefix}{address.street} {address.house}{flat}"

    def _use_diminutive(self, fields: _KeyFields) -> None:
        if forms := self._names.diminutives(fields.first_name, fields.female):
            fields.first_name = self._dice.pick(forms if self._dice.chance(0.3) else forms[:2])

    def _add_second_name(self, fields: _KeyFields) -> None:
        # Derived from the birthday, so that one person keeps one second name.
        day = fields.born.day if fields.born else 0
        names = ("Maria", "Anna", "Zofia") if fields.female else ("Jan", "Piotr", "Józef")
        if (second := names[day % len(names)]) != fields.first_name:
            fields.first_name += f" {second}"

    def _respell(self, fields: _KeyFields) -> None:
        if others := self._names.other_spellings(fields.first_name):
            fields.first_name = self._dice.pick(others)
        if others := self._names.other_spellings(fields.last_name):
            fields.last_name = self._dice.pick(others)

    def _mistype_first_name(self, fields: _KeyFields) -> None:
        fields.first_name = self._mistyped(fields.first_name)

    def _mistype_surname(self, fields: _KeyFields) -> None:
        fields.last_name = self._mistyped(fields.last_name)

    def _mistyped(self, word: str) -> str:
        if len(word) < 4:
            return word
        at = self._dice.between(1, len(word) - 2)
        a, b = word[at], word[at + 1]
        typed = self._dice.pick((b, a + a + b, b + a, _NEXT_KEY.get(a, a) + b))
        return word[:at] + typed + word[at + 2 :]

    def _mishear_surname(self, fields: _KeyFields) -> None:
        if heard := [pair for pair in _SOUNDALIKES if pair[0] in fields.last_name]:
            fields.last_name = fields.last_name.replace(*self._dice.pick(heard), 1)

    def _add_title(self, fields: _KeyFields) -> None:
        titles = ("Pani", "Mrs", "dr") if fields.female else ("Pan", "Mr", "mgr inż.")
        fields.first_name = f"{self._dice.pick(titles)} {fields.first_name}"

    def _swap_names(self, fields: _KeyFields) -> None:
        fields.first_name, fields.last_name = fields.last_name, fields.first_name

    def _flip_gender(self, fields: _KeyFields) -> None:
        fields.female = not fields.female

    def _slip_date(self, fields: _KeyFields) -> None:
        if born := fields.born:
            day_before = born - timedelta(days=1)
            slips = (
                (born.year, born.day, born.month),
                (born.year - 1, born.month, born.day),
                (born.year - 10, born.month, born.day),
                (born.year, born.month - 1, born.day),
                (day_before.year, day_before.month, day_before.day),
            )
            # A form refuses a date that doesn't exist, and the clerk looks again.
            with suppress(ValueError):
                fields.born = date(*self._dice.pick(slips))

    def _leave_out(self, fields: _KeyFields) -> None:
        if self._dice.chance(0.75):
            fields.born = self._dice.pick((None, date(1900, 1, 1)))
        else:
            fields.first_name = self._dice.pick(("", "TBA"))


def _tag_if_changed(tag: str, mistake: _Mistake, fields: _KeyFields) -> list[str]:
    before = attrs.evolve(fields)
    mistake(fields)
    return [] if fields == before else [tag]
