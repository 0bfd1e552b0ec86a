"""The command that shows a customer."""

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
    if found := dossier.customer:
        profile = [(name.replace("_", " "), getattr(found, name)) for name in PROFILE]
        print_table([("customer", found.id), ("retired ids", dossier.retired_ids), *profile])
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


COMMANDS = (customer,)
