"""Commands for the operator's decisions."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from dedup.entrypoints.library.deduplicator import Deduplicator

Pair = tuple[str, str, str, str]
_pair = click.argument("keys", metavar="ORDER PERSON ORDER PERSON", nargs=4)


def _deciding(command: Callable[..., Any]) -> Callable[..., Any]:
    note = click.option("--note", default="", help="Why, for the record.")
    return options.analytics_option(options.operator_option(note(command)))


@click.group()
def review() -> None:
    """Review flagged merges, and correct any merge for good."""


@review.command("list")
@options.json_option
@options.operator_option
def list_flagged(as_json: bool, operator: str) -> None:
    """List the flagged customers, most doubtful first."""
    from dedup.domain.matching.rules import RULES
    from dedup.entrypoints.plain_data import plain

    dedup = options.connect()
    flagged = dedup.review.queue()
    if flagged:
        dedup.privacy.record("view", "review queue", operator=operator)
    if as_json:
        reasons = [dict.fromkeys(RULES[d.rule].sentence for d in one.doubts) for one in flagged]
        print_json([plain(c) | {"why": " ".join(r)} for c, r in zip(flagged, reasons, strict=True)])
    elif not flagged:
        say("Nothing to review.")
    else:
        print_table(
            (
                (
                    c.id,
                    f"{c.first_name} {c.last_name}",
                    " ".join((*d.a, *d.b)),
                    RULES[d.rule].sentence,
                )
                for c in flagged
                for d in c.doubts
            ),
            ("customer", "name", "links", "why"),
        )


@review.command()
@click.argument("customer_id", metavar="ID", type=int)
@_deciding
def confirm(customer_id: int, operator: str, note: str) -> None:
    """Accept a customer's flagged merges."""
    dedup = options.connect()
    number = dedup.review.confirm(customer_id, operator=operator, note=note)
    say(f"Decision {number}: confirmed." if number else f"Customer {customer_id} is not flagged.")
    dedup.process()


@review.command()
@_pair
@_deciding
def same(keys: Pair, operator: str, note: str) -> None:
    """Decide that two links are one person."""
    dedup = options.connect()
    number = dedup.review.same(keys[:2], keys[2:], operator=operator, note=note)
    _finish(dedup, f"Decision {number}.", keys)


@review.command()
@_pair
@_deciding
def different(keys: Pair, operator: str, note: str) -> None:
    """Decide that two links are two people."""
    dedup = options.connect()
    number = dedup.review.different(keys[:2], keys[2:], operator=operator, note=note)
    _finish(dedup, f"Decision {number}.", keys)


@review.command()
@click.argument("key", metavar="ORDER PERSON", nargs=2)
@_deciding
def detach(key: tuple[str, str], operator: str, note: str) -> None:
    """Decide that one link is not the person on its customer's other links."""
    dedup = options.connect()
    _finish(dedup, f"Decision {dedup.review.detach(key, operator=operator, note=note)}.", key)


@review.command()
@click.argument("keys", metavar="ORDER PERSON ORDER PERSON | NUMBER", nargs=-1)
@options.operator_option
@options.analytics_option
def undo(keys: tuple[str, ...], operator: str) -> None:
    """Withdraw the decision that covers two links, or the one with this number."""
    if len(keys) != 4 and not (len(keys) == 1 and keys[0].isdecimal()):
        raise click.UsageError("Give two links, or a decision's number.")
    dedup = options.connect()
    which = int(keys[0]) if len(keys) == 1 else ((keys[0], keys[1]), (keys[2], keys[3]))
    dedup.review.undo(which, operator=operator)
    _finish(dedup, "Undone.", keys)


@review.command()
@options.json_option
def decisions(as_json: bool) -> None:
    """List the decisions, newest first, and why any has lapsed."""
    found = options.connect().review.decisions()
    if as_json:
        print_json(found)
        return
    print_table(
        (
            (d.number, d.action, d.a, d.b, d.operator, d.decided_at.date(), d.lapsed, d.note)
            for d in found
        ),
        ("number", "decision", "link", "link", "by", "on", "lapsed", "note"),
    )


def _finish(dedup: "Deduplicator", done: str, keys: tuple[str, ...]) -> None:
    say(done)
    for order_id, person_id in zip(keys[::2], keys[1::2], strict=False):
        if customer := dedup.customer_for(order_id, person_id):
            say(f"{order_id}/{person_id} is customer {customer.id}.")
    dedup.process()


COMMANDS = (review,)
