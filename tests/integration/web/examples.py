"""Invented people, and small readers of the console's pages."""

import html
import re
from datetime import date, datetime
from decimal import Decimal

import attrs

from dedup import Order, Person

LUKASZ = Person("P1", "Łukasz", "Żmijewski", "M", date(1985, 3, 12), "orderer")
ANNA = Person("P1", "Anna", "Wierzbicka", "K", date(1990, 6, 21), "orderer", "anna@example.com")
NO_BIRTH_DATE = Person("P2", "Zofia", "Wierzbicka", "K")


def order(order_id, *people, year=2024):
    return Order(
        order_id,
        people,
        ordered_at=datetime(year, 5, 1),
        total_amount=Decimal("1000.50"),
        currency="PLN",
    )


def two_doubtful_merges():
    """Łukasz's, with nothing to support it, is the more doubtful."""
    return [
        order("A1", ANNA, NO_BIRTH_DATE, year=2023),
        order("A2", attrs.evolve(ANNA, last_name="Sobczak")),
        order("L1", LUKASZ),
        order("L2", attrs.evolve(LUKASZ, last_name="Żmijewksi")),
    ]


def twins():
    """Four spellings of two girls' names, which the rules take for one customer."""
    girl = Person("P1", "", "Melnyk", "K", date(2014, 4, 9), phone="601240118")
    names = ("Sofia", "Sofiia", "Zofia", "Zosia")
    return [order(f"T{n}", attrs.evolve(girl, first_name=name)) for n, name in enumerate(names, 1)]


def unreadable(order_id):
    return order(order_id, ANNA, ANNA)


def as_json(person):
    fields = attrs.asdict(person) | {"birth_date": person.birth_date and str(person.birth_date)}
    return {name: value for name, value in fields.items() if value}


def link(order_id, person_id="P1"):
    return {"order_id": order_id, "order_person_id": person_id}


def text_of(response):
    marked_up = re.sub(r"</?mark>|<wbr>", "", response.text)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", marked_up)).split())


def attribute(response, pattern):
    return html.unescape(re.search(pattern, response.text)[1])


def on_record(dedup):
    return [(entry.operator, entry.action, entry.subject) for entry in dedup.privacy.access_log()][
        ::-1
    ]
