"""Commands for the operator's decisions."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from dedup.application.review.cases import CaseCustomer
    from dedup.application.review.sampling import RuleStats
    from dedup.domain.model.customers import Customer
    from dedup.entrypoints.library.deduplicator import Deduplicator

Pair = tuple[str, str, str, str]
_pair = click.argument("keys", metavar="ORDER PERSON ORDER PERSON", nargs=4)


def _deciding(command: Callable[..., Any]) -> Callable[..., Any]:
    note = click.option("--note", default="", help="Why, for the record.")
    seen = click.option("--seen", help="From `review case`. Refuse if its records have changed.")
    return options.analytics_option(options.operator_option(note(seen(command))))


@click.group()
def review() -> None:
    """Review flagged merges, and correct any merge for good."""


@review.command("list")
@click.option("--rule", metavar="NAME", help="Only the cases of this rule.")
@options.json_option
@options.operator_option
def list_flagged(rule: str | None, as_json: bool, operator: str) -> None:
    """List the flagged customers, most doubtful first."""
    from dedup.entrypoints.plain_data import plain

    dedup = options.connect()
    flagged = dedup.review.queue(rule=rule)
    if flagged:
        dedup.privacy.record("view", "review queue", operator=operator)
    if as_json:
        reasons = [dict.fromkeys(why for _, why in _doubts(customer)) for customer in flagged]
        print_json([plain(c) | {"why": " ".join(r)} for c, r in zip(flagged, reasons, strict=True)])
    elif not flagged:
        say("Nothing to review.")
    else:
        print_table(
            (
                (customer.id, f"{customer.first_name} {customer.last_name}", links, why)
                for customer in flagged
                for links, why in _doubts(customer)
            ),
            ("customer", "name", "links", "why"),
        )


@review.command()
@click.option("--rule", metavar="NAME", required=True, help="From `review stats`.")
@click.option("--size", default=60, show_default=True, help="With none wrong, 60 show at most 5%.")
@options.json_option
def sample(rule: str, size: int, as_json: bool) -> None:
    """Draw a random sample of one rule's merges, to check with `same` and `different`."""
    cases = options.connect().review.sample(rule, size)
    if as_json:
        print_json(cases)
    elif cases:
        print_table(((*case.a, *case.b) for case in cases), ("order", "person") * 2)
        say("See each with `dedup why`, and decide with `dedup review same` or `different`.")
    else:
        say("That rule has no unchecked merge.")


@review.command()
@options.json_option
def stats(as_json: bool) -> None:
    """Say what each rule has merged, and what its sample shows."""
    found = options.connect().review.stats()
    if as_json:
        print_json(found)
        return
    print_table(
        (
            (it.rule, it.policy, f"{it.merges:,}", f"{it.open_cases:,}", _measured(it))
            for it in found
            if it.merges or it.checked or it.policy not in (None, "flag")
        ),
        ("rule", "policy", "merges", "open cases", "measured"),
    )


def _measured(it: "RuleStats") -> str:
    if not it.checked:
        return "not yet"
    # Rounded up, as befits a bound.
    return (
        f"{it.wrong:,} wrong of {it.checked:,}: at most {math.ceil(100 * it.at_most_wrong)}%, "
        f"or {it.at_most_wrong_merges:,} of the unchecked merges"
    )


@review.command()
@click.option("--limit", type=click.IntRange(1, 10**9), help="Show only the likeliest few.")
@options.json_option
@options.operator_option
def suggestions(limit: int | None, as_json: bool, operator: str) -> None:
    """List the pairs of customers that may be one person, likeliest first."""
    dedup = options.connect()
    found = dedup.review.suggestions(limit=limit) if limit else dedup.review.suggestions()
    if found:
        dedup.privacy.record("view", "suggestions", operator=operator)
    if as_json:
        print_json(found)
    elif not found:
        say("No possible duplicates.")
    else:
        print_table(
            (
                (
                    " ".join((*pair.a, *pair.b)),
                    _who(pair.customer_a),
                    _who(pair.customer_b),
                    pair.reason,
                )
                for pair in found
            ),
            ("links", "customer", "may be", "why"),
        )
        say("Decide with `dedup review same LINKS` or `dedup review different LINKS`.")


@review.command()
@click.argument("customer_id", metavar="ID", type=int)
@_deciding
def confirm(customer_id: int, operator: str, note: str, seen: str | None) -> None:
    """Accept a customer's flagged merges."""
    dedup = options.connect()
    number = dedup.review.confirm(customer_id, operator=operator, note=note, seen=seen)
    say(f"Decision {number}: confirmed." if number else f"Customer {customer_id} is not flagged.")
    dedup.process()


@review.command()
@_pair
@_deciding
def same(keys: Pair, operator: str, note: str, seen: str | None) -> None:
    """Decide that two links are one person."""
    dedup = options.connect()
    number = dedup.review.same(keys[:2], keys[2:], operator=operator, note=note, seen=seen)
    _finish(dedup, f"Decision {number}.", keys)


@review.command()
@_pair
@_deciding
def different(keys: Pair, operator: str, note: str, seen: str | None) -> None:
    """Decide that two links are two people."""
    dedup = options.connect()
    number = dedup.review.different(keys[:2], keys[2:], operator=operator, note=note, seen=seen)
    _finish(dedup, f"Decision {number}.", keys)


@review.command()
@click.argument("key", metavar="ORDER PERSON", nargs=2)
@_deciding
def detach(key: tuple[str, str], operator: str, note: str, seen: str | None) -> None:
    """Decide that one link is not the person on its customer's other links."""
    dedup = options.connect()
    number = dedup.review.detach(key, operator=operator, note=note, seen=seen)
    _finish(dedup, f"Decision {number}.", key)


@review.command()
@click.argument("key", metavar="ORDER PERSON", nargs=2)
@click.argument("customer_id", metavar="CUSTOMER", type=int)
@_deciding
def attach(
    key: tuple[str, str], customer_id: int, operator: str, note: str, seen: str | None
) -> None:
    """Attach a person who lacks a key field to a customer."""
    dedup = options.connect()
    number = dedup.review.attach(key, customer_id, operator=operator, note=note, seen=seen)
    say(f"Decision {number}: attached to customer {customer_id}.")
    dedup.process()


@review.command()
@click.argument("key", metavar="ORDER PERSON", nargs=2)
@_deciding
def unattach(key: tuple[str, str], operator: str, note: str, seen: str | None) -> None:
    """Decide that an attached person is not that customer."""
    dedup = options.connect()
    number = dedup.review.unattach(key, operator=operator, note=note, seen=seen)
    say(f"Decision {number}: no longer attached.")
    dedup.process()


@review.command()
@click.argument("keys", metavar="ORDER PERSON [ORDER PERSON]...", nargs=-1, required=True)
@options.json_option
@options.operator_option
def case(keys: tuple[str, ...], as_json: bool, operator: str) -> None:
    """Show the links' whole customers, and what holds each together."""
    from dedup.domain.matching.rules import RULES

    if len(keys) % 2:
        raise click.UsageError("Give each link as ORDER PERSON.")
    dedup = options.connect()
    found = dedup.review.case(*zip(keys[::2], keys[1::2], strict=True))
    _record_view(dedup, (*found.customers, *found.rivals), operator)
    if as_json:
        print_json(found)
        return
    _print_customers(found.customers)
    for customer in found.customers:
        for join in customer.joins_and_doubts:
            say(f"{join.a} and {join.b}: {RULES[join.rule].sentence}")
    if found.rivals:
        say("A record fits these just as well:")
        _print_customers(found.rivals)
    say(f"To decide on exactly this, add --seen {found.seen}")


@review.command()
@click.argument("words", metavar="ORDER PERSON... [/ ORDER PERSON...]...", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Only show the customers that would follow.")
@_deciding
def sort(words: tuple[str, ...], dry_run: bool, operator: str, note: str, seen: str | None) -> None:
    """Decide who is who: a slash parts one person's links from the next's."""
    groups, dedup = _groups(words), options.connect()
    if dry_run:
        outcome = dedup.review.preview(groups)
        _record_view(dedup, outcome, operator)
        _print_customers(outcome)
        return
    number = dedup.review.sort(groups, operator=operator, note=note, seen=seen)
    _finish(dedup, f"Decision {number}.", tuple(word for group in groups for word in group[0]))


@review.command()
@click.argument("keys", metavar="ORDER PERSON ORDER PERSON | NUMBER", nargs=-1)
@click.option("--only-own", is_flag=True, help="Refuse if a colleague made the decision.")
@options.operator_option
@options.analytics_option
def undo(keys: tuple[str, ...], only_own: bool, operator: str) -> None:
    """Withdraw the decision that covers two links, or the one with this number."""
    if len(keys) != 4 and not (len(keys) == 1 and keys[0].isdecimal()):
        raise click.UsageError("Give two links, or a decision's number.")
    dedup = options.connect()
    which = int(keys[0]) if len(keys) == 1 else ((keys[0], keys[1]), (keys[2], keys[3]))
    dedup.review.undo(which, operator=operator, only_own=only_own)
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
            (
                d.number,
                d.action,
                d.a,
                d.b,
                d.operator,
                d.decided_at.date(),
                d.lapsed,
                d.note,
                d.undone_by,
            )
            for d in found
        ),
        ("number", "decision", "link", "link", "by", "on", "lapsed", "note", "undone by"),
    )


def _doubts(customer: "Customer") -> Iterator[tuple[str, str]]:
    """Yield the links and the reason of each doubt. A tie also names the other person's link."""
    from dedup.domain.matching.rules import RULES

    rival_of = {tie.a: tie for tie in customer.rivals}
    for doubt in customer.doubts:
        why, tie = RULES[doubt.rule].sentence, rival_of.get(doubt.a) or rival_of.get(doubt.b)
        if tie and tie.rule == doubt.rule:
            why += f" {tie.a} could also be {tie.b}."
        yield " ".join((*doubt.a, *doubt.b)), why


def _who(customer: "Customer") -> str:
    return f"{customer.id}: {customer.first_name} {customer.last_name}, {customer.birth_date}"


def _groups(words: tuple[str, ...]) -> list[list[tuple[str, str]]]:
    """Read `A P1 B P1 / C P1` as two groups of links."""
    groups: list[list[tuple[str, str]]] = [[]]
    rest = iter(words)
    for word in rest:
        if word == "/":
            groups.append([])
        elif (person_id := next(rest, None)) is None:
            raise click.UsageError("Give each link as ORDER PERSON.")
        else:
            groups[-1].append((word, person_id))
    return groups


def _record_view(dedup: "Deduplicator", shown: Iterable["CaseCustomer"], operator: str) -> None:
    links = ", ".join(f"link {key}" for customer in shown for key in customer.links)
    dedup.privacy.record("view", links, operator=operator)


def _print_customers(customers: Iterable["CaseCustomer"]) -> None:
    print_table(
        (
            (
                f"{number}{' (flagged)' if customer.doubts else ''}",
                f"{group.people[0].first_name} {group.people[0].last_name}",
                group.birth_date,
                ", ".join(" ".join(key) for key in group.links),
            )
            for number, customer in enumerate(customers, 1)
            for group in customer.record_groups
        ),
        ("person", "name", "born", "links"),
    )


def _finish(dedup: "Deduplicator", done: str, keys: tuple[str, ...]) -> None:
    say(done)
    for order_id, person_id in zip(keys[::2], keys[1::2], strict=False):
        if customer := dedup.customer_for(order_id, person_id):
            say(f"{order_id}/{person_id} is customer {customer.id}.")
    dedup.process()


COMMANDS = (review,)
