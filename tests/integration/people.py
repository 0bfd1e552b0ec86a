"""A few people, and short ways to book them."""

from datetime import date

from attrs import evolve

from dedup import Order, Person

JAN = Person("P1", "Jan", "Kowalski", "M", date(1990, 5, 15))
# With nothing else in common, a probable match for Jan.
KOVALSKY = evolve(JAN, last_name="Kovalsky")
PIOTR = Person("P1", "Piotr", "Nowak", "M", date(1985, 8, 20))
ANNA = Person("P1", "Anna", "Lis", "K", date(1992, 2, 11))
# Bartek fits both twins.
BARTOSZ = Person("P1", "Bartosz", "Cieplak", "M", date(2003, 2, 20))
BARTLOMIEJ = evolve(BARTOSZ, first_name="Bartłomiej")
BARTEK = evolve(BARTOSZ, first_name="Bartek")

A, B, C, D = ((order_id, "P1") for order_id in "ABCD")


def order(order_id, *people, **fields):
    return Order(order_id, [evolve(who, id=f"P{n}") for n, who in enumerate(people, 1)], **fields)


def book(dedup, **people_on):
    """`book(dedup, A=JAN, B=[JAN, ANNA])` takes two orders in one batch."""
    dedup.submit(
        order(order_id, *(people if isinstance(people, list) else [people]))
        for order_id, people in people_on.items()
    )
    return dedup.process()


def cancel(dedup, *order_ids):
    dedup.submit(Order(order_id, status="cancelled") for order_id in order_ids)
    dedup.process()


def groups(dedup):
    """Each customer's orders, as in `["AB", "C"]`; a flagged one ends in `?`."""
    return sorted(
        "".join(key.order_id for key in customer.links) + "?" * customer.needs_review
        for customer in dedup.customers()
    )


def id_of(dedup, link):
    return dedup.customer_for(*link).id


def weddings(count):
    """Two orders for each of some women, who keep their phones and change their surnames."""
    return [
        Order(
            f"{surname}{n}",
            [
                Person(
                    "P1",
                    "Ewa",
                    surname,
                    "K",
                    date(1960 + 3 * n, 2 + n, 3),
                    phone=f"60148{n}913{n}"[:9],
                )
            ],
        )
        for n in range(count)
        for surname in ("Drozdek", "Wilczek")
    ]
