"""One value of each kind that the store keeps, made from any text."""

from datetime import UTC, date, datetime
from decimal import Decimal

from dedup.application.ports.records import OrderRecord, Sale
from dedup.domain.lifecycle.customer_ids import RetiredId
from dedup.domain.model.customers import Customer
from dedup.domain.model.links import Identity, OrderLink, SkippedPerson, Snapshot
from dedup.domain.model.orders import Item, LinkKey, Person

NOW = datetime(2026, 3, 29, 1, 30, 0, 123456, tzinfo=UTC)
# Special to SQL, COPY, array literals, JSON or LIKE, or sorted otherwise by some collation.
ODD = [
    *("'", '"', "\\", "\\N", "NULL", "a,b", "{a}", "[a]", "a|b", "a/b", "1:a", "%", "_", ":x"),
    *(" ", "a ", "a", "A", "Z", "007", "7", "7.0", "\t", "a\r\nb", "ż", "z\u0307", "\uffee", "🌈"),
]


def identity(name="jan"):
    return Identity(name, "kowalski", "M", "1990-05-15")


def person(text):
    return Person(text, text, "Żak", "M", date(1990, 5, 15), "payer", *[text] * 6)


def order(text, live=True, vanished=False):
    details = {text: [1, 2.5, None, {"a": text}]}
    sale = Sale(text, NOW, Decimal("1234.50"), text, details, (Item(text, details),))
    return OrderRecord(text, "sold", NOW, 2**63 - 1, 7, True, vanished, sale if live else None)


def link(order_id, person_id, name="jan", customer_id=2**40):
    snapshot = Snapshot(
        person(person_id), identity(name), ("e:" + order_id,), order_id, (2**32 - 1,)
    )
    return OrderLink(LinkKey(order_id, person_id), snapshot, NOW, NOW, ("p:+48",), customer_id)


def customer(number, text="jan", doubts=()):
    texts, born = (text,), date(1990, 5, 15)
    return Customer(
        number,
        text,
        text,
        "M",
        born,
        text,
        None,
        text,
        texts,
        (),
        (),
        texts,
        (LinkKey(text, text),),
        doubts,
    )


# For each keyed repository: its value for the nth text, and that value's key.
KEYED = {
    "orders": (lambda n, text: order(text), lambda stored: stored.id),
    "links": (lambda n, text: link(text, text), lambda stored: stored.key),
    "skipped": (
        lambda n, text: SkippedPerson(LinkKey(text, text), person(text), text),
        lambda stored: stored.key,
    ),
    "customers": (lambda n, text: customer(2**40 - n, text), lambda stored: stored.id),
    "retired_ids": (
        lambda n, text: RetiredId(2**40 - n, LinkKey(text, text)),
        lambda stored: stored.id,
    ),
}
