"""Erases a random person from invented bookings, and then does to their orders what shops do."""

from collections import defaultdict
from datetime import timedelta
from random import Random
from string import ascii_lowercase

import pytest
from attrs import evolve

from dedup import Deduplicator, Item, Order, Settings
from dedup.adapters.memory.store import MemoryStore
from dedup.demo.bookings import invent_bookings
from dedup.testing import MemorySink
from tests.integration.privacy.shop import Shop
from tests.stores import Clock

ROWS = 150


def cases():
    on_sql = [("sqlite", 101), ("sqlite", 102), ("postgresql", 103), ("postgresql", 104)]
    return [*(("memory", seed) for seed in range(8)), *on_sql]


@pytest.mark.parametrize(("store_kind", "seed"), cases())
def test_no_trace_is_left_and_nobody_elses_grouping_changes(shop, seed):
    dice = Random(seed)
    orders = {sold.order.id: with_remarks(sold.order, dice) for sold in invent_bookings(ROWS, seed)}
    shop.put(orders.values())
    # Which row of the original orders is now in each seat.
    origin = {
        (sold.id, who.id): (sold.id, who.id) for sold in orders.values() for who in sold.people
    }
    customers = list(shop.dedup.customers())
    secrets = []
    # Someone whose every detail is a relative's too would show nothing.
    while not shop.traces(secrets):
        chosen = dice.choices(customers, [len(customer.links) ** 2 for customer in customers])[0]
        report = shop.dedup.privacy.preview_erasure(chosen.id)
        hers, her_orders = set(report.erased), sorted({key.order_id for key in report.erased})
        secrets = secrets_of(orders, hers, report)
    secrets += [orders[order_id].details["opis"] for order_id in her_orders]
    secrets += [orders[order_id].items[0].details["pole"][0] for order_id in her_orders]
    others = grouping(shop, origin, without=hers)

    cancelled = [orders[order_id] for order_id in spare_order(shop, orders, chosen)]
    shop.put([Order(sold.id, status="cancelled") for sold in cancelled])
    shop.dedup.privacy.erase(chosen.id)
    shop.put(cancelled)

    def assert_gone():
        assert shop.traces(secrets) == []
        assert grouping(shop, origin, without=()) == others

    assert_gone()
    for sold in map(orders.get, her_orders):
        rows = [who for who in sold.people if (sold.id, who.id) in hers]
        # The seat is hers to keep only with a contact that is no agency's.
        private = {found.value for found in report.contacts if found.reason != "agency"}
        if len(rows) == 1 and rows[0].birth_date and rows[0].gender and rows[0].email in private:
            people = [born_later(who, dice) if who in rows else who for who in sold.people]
            shop.put([evolve(sold, people=people)])
            assert_gone()
    for _ in range(6):
        sold = orders[dice.choice(her_orders)]
        action = dice.choice(["renumber", "renumber and edit", "cancel", "cancel and renumber"])
        if "cancel" in action:
            shop.cancel(sold.id)
        if "renumber" in action:
            sold = orders[sold.id] = renumbered(sold, origin, dice)
        if "edit" in action:
            people = [
                with_a_slip(who, dice) if origin[sold.id, who.id] in hers else who
                for who in sold.people
            ]
            sold = evolve(sold, people=people)
        shop.put([sold])
        assert_gone()
    shop.assert_sound()


def with_remarks(sold, dice):
    """Plant random text in an order's data, and write its e-mails as people do."""

    def text():
        return " ".join("".join(dice.choices(ascii_lowercase, k=8)) for _ in range(3))

    def retyped(email):
        mailbox = (email or "").partition("@")[0]
        forms = [mailbox, mailbox.replace(".", ""), f"{mailbox}+{dice.randrange(99)}"]
        return f"{dice.choice(forms)}@gmail.com" if mailbox else email

    return evolve(
        sold,
        people=[evolve(who, email=retyped(who.email)) for who in sold.people],
        details={**sold.details, "opis": text()},
        items=[Item("1", {"pole": [text()]})],
    )


def born_later(person, dice):
    return evolve(person, birth_date=person.birth_date + timedelta(dice.randrange(400, 3_000)))


def grouping(shop, origin, without):
    """Everyone's rows, by where they were at first, in groups of one customer."""
    groups = defaultdict(set)
    for row in shop.dedup.export():
        first_seat = origin[row.order_id, row.order_person_id]
        if first_seat not in without and row.skip_reason != "erased":
            groups[row.customer_id or first_seat].add(first_seat)
    return sorted(map(sorted, groups.values()))


def secrets_of(orders, hers, report):
    """Her names and birth dates that a store without her rows lacks, and the contacts that go."""
    rows = [who for sold in orders.values() for who in sold.people if (sold.id, who.id) in hers]
    own = {str(text) for who in rows for text in (who.first_name, who.last_name, who.birth_date)}
    store, sink = MemoryStore(), MemorySink()
    with Deduplicator(store, Settings(), None, sink, Clock()) as control:
        control.submit(
            evolve(sold, people=[who for who in sold.people if (sold.id, who.id) not in hers])
            for sold in orders.values()
        )
        control.process()
        # A relative has her surname, and a short name turns up inside other words.
        shared = Shop(control, None, store, sink, None).traces(own)
    secrets = {text for text in own.difference(shared) if len(text) > 5}
    gone = [found for found in report.contacts if found.goes and found.kind in ("email", "phone")]
    return sorted(secrets.union(found.value for found in gone))


def spare_order(shop, orders, customer):
    """Find an order to cancel first: she is alone on it, and another order repeats her row."""
    bookings = shop.dedup.privacy.view(customer.id).bookings
    rows = [evolve(booking.person, id="", role="") for booking in bookings]
    return [
        booking.key.order_id
        for booking, row in zip(bookings, rows, strict=True)
        if rows.count(row) > 1 and len(orders[booking.key.order_id].people) == 1
    ][:1]


def renumbered(sold, origin, dice):
    seats = [who.id for who in sold.people]
    moved = dict(zip(seats, dice.sample(seats, len(seats)), strict=True))
    origin.update({(sold.id, new): origin[sold.id, old] for old, new in moved.items()})
    return evolve(sold, people=[evolve(who, id=moved[who.id]) for who in sold.people])


def with_a_slip(person, dice):
    """Double a letter of either name."""
    field = dice.choice(["first_name", "last_name"])
    name = getattr(person, field) or ""
    at = dice.randrange(1, max(len(name), 2))
    return evolve(person, **{field: name[:at] + name[at - 1 :]}) if person.birth_date else person
