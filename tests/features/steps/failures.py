"""Faults, retries and dead letters."""

import pytest
from pytest_bdd import given, parsers, step, then, when

from dedup import Unavailable


@given(parsers.parse('analytics rejects order "{order_id}"'))
def reject(world, order_id):
    world.analytics.rejected = order_id


@when(parsers.parse("analytics is unreachable for {tries:d} tries"))
def outage(world, tries):
    world.analytics.down = True
    for _ in range(tries):
        world.clock.advance(hours=1)
        with pytest.raises(Unavailable):
            world.dedup.process()


@when("analytics recovers")
def recover(world):
    world.analytics.rejected, world.analytics.down = None, False


@step(parsers.re(r"(?P<count>\d+) (retry falls|retries fall) due"), converters={"count": int})
def retries_fall_due(world, count):
    for _ in range(count):
        world.clock.advance(hours=1)
        world.dedup.process()


@when(parsers.re("the operator (?P<action>retries|discards) the dead letter"))
def handle_dead_letter(world, action):
    desk = world.dedup.dead_letters
    (letter,) = desk.list()
    (desk.retry if action == "retries" else desk.discard)([letter.id])
    world.dedup.process()


@then(parsers.re(r'order "(?P<order_id>.+)" is a dead letter after (?P<count>\d+) attempts?'))
def is_dead_letter(world, order_id, count):
    letters = world.dedup.dead_letters.list()
    assert [(letter.order_id, letter.attempts) for letter in letters] == [(order_id, int(count))]


@then("there are no dead letters")
def no_dead_letters(world):
    assert world.dedup.dead_letters.list() == []


@then("nothing is pending")
def nothing_is_pending(world):
    assert world.dedup.status().pending == 0
