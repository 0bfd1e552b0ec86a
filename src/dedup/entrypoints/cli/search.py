"""The command that finds people."""

from typing import TYPE_CHECKING

import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from dedup.application.queries.search import SearchHit, WordMatch

_COLUMNS = ("customer", "first name", "last name", "birth date", "links", "matched")


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="How many.")
@click.option("--offset", type=click.IntRange(0), default=0, help="How many to pass over first.")
@options.json_option
@click.option("--full", is_flag=True, help="Print JSON with counts, skipped people and reasons.")
@options.operator_option
def search(
    words: tuple[str, ...], limit: int, offset: int, as_json: bool, full: bool, operator: str
) -> None:
    """Find people by name, town, birth date, e-mail, phone, order or id, the best fits first."""
    dedup, text = options.connect(), " ".join(words)
    results = dedup.find(text, offset, limit)
    if as_json and not full:
        customers = dedup.search(text, offset, limit)
        ids, keys, found = [customer.id for customer in customers], [], results.customer_count
    else:
        ids = [hit.customer.id for hit in results.hits if hit.customer]
        keys, found = [hit.skipped.key for hit in results.hits if hit.skipped], results.total
    subjects = [f"customers {', '.join(map(str, ids))}"] if ids else []
    if subjects := subjects + [f"link {key}" for key in keys]:
        dedup.privacy.record("search", ", ".join(subjects), operator=operator)
    if full or as_json:
        print_json(results if full else customers)
    elif found:
        print_table(map(_row, results.hits), _COLUMNS)
        say()
        say(
            f"Shown: {len(results.hits):,} of {results.total:,}. "
            f"Customers: {results.customer_count:,}. Skipped people: {results.skipped_count:,}."
        )
    if not found:
        remedy = "Try fewer or shorter words."
        if results.skipped_count:
            remedy = "Skipped people do; add --full to see them."
        elif results.order_ids:
            remedy = f"Order {results.order_ids[0]} is known, but none of its people are stored."
        raise click.ClickException(f"No customer fits. {remedy}")


def _row(hit: "SearchHit") -> tuple[object, ...]:
    why = list(map(_worded, hit.matches))
    if customer := hit.customer:
        names = customer.first_name, customer.last_name
        return customer.id, *names, customer.birth_date, len(customer.links), why
    assert hit.skipped is not None
    person, label = hit.skipped.person, f"skipped {hit.skipped.key}"
    return label, person.first_name, person.last_name, person.birth_date, None, why


def _worded(match: "WordMatch") -> str:
    field = match.field.replace("_", " ")
    return field if match.fit == "exact" else f"{field} {match.value} ({match.fit})"


COMMANDS = (search,)
