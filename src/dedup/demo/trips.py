"""Who goes on each trip, whose contacts they give, and what they pay."""

from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from itertools import count

import attrs

from dedup.demo.catalogue import catalogue
from dedup.demo.contacts import Contact, Contacts
from dedup.demo.desk import Desk
from dedup.demo.dice import Dice, by_rank
from dedup.demo.households import Household, Population, Traveller
from dedup.demo.names import Names
from dedup.domain.model.orders import ORDERER, PASSENGER, PAYER, Item, Order, Person


@attrs.frozen
class LabelledOrder:
    """`truth` gives the true person for each person id; `tags`, what makes that row hard."""

    order: Order
    truth: Mapping[str, str]
    tags: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict)


@attrs.frozen
class _Seat:
    traveller: Traveller
    home: Household
    role: str


class TourOperator:
    def __init__(self, seed: int, agencies: int) -> None:
        self._dice = dice = Dice(seed)
        names, contacts = Names(dice), Contacts(dice)
        self._population = Population(dice, names, contacts)
        self._desk = Desk(dice, names)
        self._agencies = by_rank([contacts.contact("biuro") for _ in range(agencies)], 5)
        self._destinations = by_rank(catalogue().destinations, 3)
        # A household stands here once per trip, so those who travel often come back most.
        self._past_trips: list[Household] = []
        self._numbers = count(1_000_001)

    def sell(self, moment: datetime, most_people: int) -> LabelledOrder:
        dice = self._dice
        seats = self._party(moment.date())[:most_people]
        agency = dice.roll(self._agencies) if dice.chance(0.07) else None
        # Some desks copy the orderer's details onto everybody, a few even the LDE id.
        shares_contact, shares_lde_id = dice.chance(0.3), dice.chance(0.01)
        people: list[Person] = []
        truth, tags = {}, {}
        for number, seat in enumerate(seats, start=1):
            person, found = self._write(
                f"P{number}", seat, seats[0].traveller, agency, shares_contact, shares_lde_id
            )
            people.append(person)
            truth[person.id], tags[person.id] = seat.traveller.id, tuple(found)

        destination, price = dice.roll(self._destinations)
        currency = "EUR" if dice.chance(0.03) else "PLN"
        heads = len({seat.traveller for seat in seats if seat.role != PAYER})
        items = self._items(price // 4 if currency == "EUR" else price, heads)
        order = Order(
            id=f"R{next(self._numbers)}",
            people=people,
            modified_at=moment,
            ordered_at=moment,
            total_amount=sum((Decimal(item.details["amount"]) for item in items), Decimal()),
            currency=currency,
            details={"destination": destination},
            items=items,
        )
        return LabelledOrder(order, truth, tags)

    def _party(self, today: date) -> list[_Seat]:
        dice = self._dice
        home = self._household(today)
        orderer = home.members[0 if dice.chance(0.8) else home.adults - 1]
        seats = [_Seat(orderer, home, ORDERER)]
        if dice.chance(0.25):
            seats.append(_Seat(orderer, home, PASSENGER))
        for member in home.members:
            if member is not orderer and dice.chance(0.88):
                seats.append(_Seat(member, home, PASSENGER))
        if dice.chance(0.08) and (friends := self._household(today)) is not home:
            if dice.chance(0.25):
                seats.append(_Seat(friends.members[0], friends, PAYER))
            else:
                seats += [_Seat(member, friends, PASSENGER) for member in friends.members]
        return seats

    def _household(self, today: date) -> Household:
        # The chance of a return grows with the base, or the first households would fill the file.
        known = len(self._past_trips)
        if self._dice.chance(0.45 * known / (known + 20)):
            home = self._dice.pick(self._past_trips)
            self._population.let_time_pass(home)
        else:
            home = self._population.new_household(today)
        self._past_trips.append(home)
        return home

    def _write(
        self,
        person_id: str,
        seat: _Seat,
        orderer: Traveller,
        agency: Contact | None,
        shares_contact: bool,
        shares_lde_id: bool,
    ) -> tuple[Person, list[str]]:
        dice, traveller = self._dice, seat.traveller
        in_full = seat.role != PASSENGER
        borrowed = []
        contact = traveller.contact if in_full or dice.chance(0.3) else None
        if agency:
            contact = agency
            borrowed.append("agency")
        elif shares_contact and traveller is not orderer:
            contact = orderer.contact
            borrowed.append("shared_contact")
        lde_id = traveller.lde_id if dice.chance(0.7) else None
        if shares_lde_id and orderer.lde_id:
            lde_id = orderer.lde_id
            borrowed.append("shared_lde_id")
        person, tags = self._desk.write(
            traveller,
            person_id=person_id,
            role=seat.role,
            contact=contact,
            address=seat.home.address if dice.chance(0.9 if in_full else 0.35) else None,
            lde_id=lde_id,
        )
        return person, tags + borrowed

    def _items(self, usual_price: int, heads: int) -> list[Item]:
        dice = self._dice
        cents = {"package": dice.between(usual_price * 70, usual_price * 150)}
        if dice.chance(0.5):
            cents["insurance"] = usual_price * 3
        if dice.chance(0.2):
            cents["excursion"] = dice.between(usual_price * 4, usual_price * 12)
        return [
            Item(
                str(number),
                {"product": product, "quantity": heads, "amount": _amount(each * heads)},
            )
            for number, (product, each) in enumerate(cents.items(), start=1)
        ]


def _amount(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
