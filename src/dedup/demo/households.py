"""The true people: who lives with whom, and what changes between their trips."""

from datetime import date, timedelta
from itertools import count

import attrs

from dedup.demo.catalogue import Nation, catalogue
from dedup.demo.contacts import Address, Contact, Contacts
from dedup.demo.dice import Dice, Odds
from dedup.demo.names import Names, in_gender

_CHILDREN = Odds([(0, 45), (1, 24), (2, 24), (3, 7)])
_YEAR = 365


@attrs.define(eq=False)
class Traveller:
    id: str
    first_name: str
    last_name: str
    female: bool
    born: date
    contact: Contact | None = None
    lde_id: str | None = None
    # What makes this person hard to tell: twin, namesake, foreigner, married.
    traits: tuple[str, ...] = ()


@attrs.define(eq=False)
class Household:
    """The adults come first."""

    members: list[Traveller]
    adults: int
    address: Address
    # The surname that the first member, a woman, takes if she marries.
    future_surname: str | None = None


class Population:
    def __init__(self, dice: Dice, names: Names, contacts: Contacts) -> None:
        self._dice, self._names, self._contacts = dice, names, contacts
        self._nations = Odds((nation, nation.share) for nation in catalogue().nations)
        self._serials = count(1)

    def new_household(self, today: date) -> Household:
        dice = self._dice
        nation = dice.roll(self._nations) if dice.chance(0.04) else None
        surname = self._names.surname(nation)
        age = 20 + dice.between(0, 22) + dice.between(0, 30)
        head = self._adult(surname, dice.chance(0.55), age, today, nation)
        home = Household([head], 1, self._contacts.address())
        if dice.chance(0.75):
            own = surname if dice.chance(0.78) else self._names.surname(nation)
            partner_age = max(19, age + dice.between(-4, 4))
            home.members.append(self._adult(own, not head.female, partner_age, today, nation))
            home.adults = 2
            if own != surname and head.female and age < 45:
                home.future_surname = own
        elif head.female and age < 45:
            home.future_surname = self._names.surname(nation)
        if 26 <= age <= 55:
            for _ in range(dice.roll(_CHILDREN)):
                self._add_child(home, surname, dice.between(0, min(17, age - 24)), today, nation)
        return home

    def let_time_pass(self, home: Household) -> None:
        dice, head = self._dice, home.members[0]
        if home.future_surname and dice.chance(0.12):
            taken = in_gender(home.future_surname, female=True)
            head.last_name = f"{head.last_name}-{taken}" if dice.chance(0.25) else taken
            head.traits += ("married",)
            home.future_surname = None
        if dice.chance(0.06):
            home.address = self._contacts.address()
        if head.contact and dice.chance(0.08):
            new = self._contacts.contact(f"{head.first_name} {head.last_name}")
            head.contact = attrs.evolve(new, phone=head.contact.phone) if dice.chance(0.6) else new
        if not head.lde_id and dice.chance(0.1):
            head.lde_id = _lde_id(head)

    def _adult(
        self, surname: str, female: bool, age: int, today: date, nation: Nation | None
    ) -> Traveller:
        adult = self._person(surname, female, self._birthday(age, today), nation)
        adult.contact = self._contacts.contact(f"{adult.first_name} {adult.last_name}")
        if self._dice.chance(0.2):
            adult.lde_id = _lde_id(adult)
        return adult

    def _add_child(
        self, home: Household, surname: str, age: int, today: date, nation: Nation | None
    ) -> None:
        dice = self._dice
        child = self._person(surname, dice.chance(0.49), self._birthday(age, today), nation)
        parent = next((a for a in home.members[: home.adults] if a.female == child.female), None)
        born = [child]
        if dice.chance(0.025):
            born.append(self._twin_of(child, surname, nation))
        elif parent and dice.chance(0.04):
            child.first_name = parent.first_name
            child.traits += ("namesake",)
        # No parents give two children one name.
        names = [each.first_name for each in home.members[home.adults :] + born]
        if len(set(names)) == len(names):
            home.members += born

    def _twin_of(self, child: Traveller, surname: str, nation: Nation | None) -> Traveller:
        dice = self._dice
        female = child.female if dice.chance(0.67) else not child.female
        twin = self._person(surname, female, child.born, nation)
        if female == child.female and not nation and dice.chance(0.4):
            pairs = [pair for pair in catalogue().twin_names if pair[0].endswith("a") == female]
            child.first_name, twin.first_name = dice.pick(pairs)
        child.traits += ("twin",)
        twin.traits += ("twin",)
        return twin

    def _person(self, surname: str, female: bool, born: date, nation: Nation | None) -> Traveller:
        return Traveller(
            id=str(next(self._serials)),
            first_name=self._names.first_name(female, born.year, nation),
            last_name=in_gender(surname, female),
            female=female,
            born=born,
            traits=("foreigner",) if nation else (),
        )

    def _birthday(self, age: int, today: date) -> date:
        return today - timedelta(days=age * _YEAR + self._dice.between(30, _YEAR + 29))


def _lde_id(traveller: Traveller) -> str:
    return f"LDE{traveller.id:0>7}"
