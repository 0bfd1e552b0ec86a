"""`dedup report`: returning customers."""

from typing import TYPE_CHECKING

import attrs
import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from dedup.application.ports.reporting import Audience


@click.command()
@options.analytics_option
@options.json_option
def report(as_json: bool) -> None:
    """Report on returning customers, from the analytics database."""
    from dedup.entrypoints.library.deduplicator import Deduplicator

    settings = options.settings()
    # It needs no store.
    with Deduplicator.in_memory(settings=settings, analytics=settings.analytics_db) as dedup:
        found = dedup.report()
    if as_json:
        print_json(found)
        return
    say(f"{found.orders:,} orders, {found.orders_without_customer:,} of them without a customer.")
    _print_audience("Those who order", found)
    _print_audience("All who travel", found.travellers)


def _print_audience(title: str, audience: "Audience") -> None:
    say()
    say(
        f"{title}: {audience.returning_customers:,} of {audience.customers:,} customers came back "
        f"({audience.returning_share or 0:.1%})."
    )
    if (days := audience.time_to_second_order.median_days) is not None:
        say(f"Half of them did so within {days:,.0f} days.")
    revenue = [
        (*attrs.astuple(one)[:-1], f"{one.returning_share or 0:.1%}") for one in audience.revenue
    ]
    for header, rows in (
        (
            ("year", "orders", "customers", "new", "returning"),
            list(map(attrs.astuple, audience.by_year)),
        ),
        (("first order", "customers", "came back"), list(map(attrs.astuple, audience.by_cohort))),
        (
            ("currency", "revenue", "from returning customers", "from repeat orders", "share"),
            revenue,
        ),
    ):
        if rows:
            say()
            print_table(rows, header)


COMMANDS = (report,)
