"""Commands that find and show customers."""

from typing import TYPE_CHECKING

import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from dedup.application.privacy.dossiers import Dossier

PROFILE = (
    *("first_name", "last_name", "gender", "birth_date", "street", "postal_code", "city"),
    *("emails", "phones", "needs_review"),
)


@click.command()
@click.argument("customer_id", metavar="ID", type=int)
@options.json_option
@options.operator_option
def customer(customer_id: int, as_json: bool, operator: str) -> None:
    """Show a customer. A retired id gives its successor."""
    dossier = options.connect().privacy.view(customer_id, operator=operator)
    if as_json:
        print_json(dossier.customer)
    else:
        print_dossier(dossier)


def print_dossier(dossier: "Dossier") -> None:
    if one := dossier.customer:
        profile = [(name.replace("_", " "), getattr(one, name)) for name in PROFILE]
        print_table([("customer", one.id), ("retired ids", dossier.retired_ids), *profile])
        say()
    people = [(booking.key, booking.person) for booking in dossier.bookings]
    print_table(
        ((*key, p.role, p.first_name, p.last_name, p.birth_date, p.email) for key, p in people),
        ("order", "person", "role", "first name", "last name", "birth date", "e-mail"),
    )
    if dossier.history:
        say()
        print_table(
            ((f"{e.at:%Y-%m-%d %H:%M}", *e[1:4], e.rules) for e in dossier.history),
            ("when (UTC)", "what", "customer", "other ids", "rule"),
        )


@click.command()
@click.argument("words", nargs=-1, required=True)
@options.json_option
@options.operator_option
def search(words: tuple[str, ...], as_json: bool, operator: str) -> None:
    """Find up to 50 customers by name, e-mail, phone, order or id."""
    dedup = options.connect()
    found = dedup.search(" ".join(words))
    if found:
        ids = ", ".join(str(one.id) for one in found)
        dedup.privacy.record("search", f"customers {ids}", operator=operator)
    if as_json:
        print_json(found)
    elif found:
        rows = ((c.id, c.first_name, c.last_name, c.birth_date, len(c.links)) for c in found)
        print_table(rows, ("customer", "first name", "last name", "birth date", "links"))
    if not found:
        raise click.ClickException("No customer fits. Try fewer or shorter words.")


COMMANDS = (
    customer,
    search,
)
