"""`dedup report`: returning customers."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path

import attrs
import click

from dedup.application.ports.reporting import (
    AUDIENCES,
    Audience,
    AudienceName,
    ReturningReport,
    Segment,
)
from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.export import refuse_a_database, write_rows
from dedup.entrypoints.cli.output import print_json, print_table, say
from dedup.entrypoints.report_table import report_table, years_table

_TITLES = {
    "orderers": "Those who order",
    "passengers": "Those listed as passengers",
    "travellers": "Everyone on an order",
    "households": "Households",
}
_KEY = (
    "A customer comes back by being on a second order; that order and later ones are repeat "
    "orders.",
    "New customers had their first order among a row's orders, and returning ones a repeat "
    "order. Someone can be both.",
    "Revenue from returning customers includes their first orders. Its shares are of all revenue "
    "in that currency.",
)


@click.command()
@click.option("--by", metavar="COLUMN", help="Break down by `source`, or a column of order data.")
@click.option("--audience", type=click.Choice(AUDIENCES), help="[default: all; in CSV, orderers]")
@click.option("--csv", "as_csv", is_flag=True, help="Print the breakdown, or the years, as CSV.")
@click.option("-o", "--output", type=Path, help="Write that table to a .csv, .xlsx or .jsonl file.")
@options.analytics_option
@options.json_option
def report(
    by: str | None, audience: AudienceName | None, as_csv: bool, output: Path | None, as_json: bool
) -> None:
    """Report on returning customers, from the analytics database."""
    if as_json and (as_csv or output or audience):
        raise click.UsageError("--json prints the whole report. Drop --audience, --csv and -o.")
    refuse_a_database(output, "--output")
    found = options.connect().report(by=by)
    for sentence in () if as_json else _caveats(found):
        say(sentence, err=bool(as_csv or output))
    if as_json:
        print_json(found)
        return
    audiences = found.audiences()
    if as_csv or output:
        table = report_table(audiences[audience or "orderers"], by)
        write_rows(*table, output, "csv" if as_csv else None)
        return
    say(f"{found.orders:,} orders, {found.orders_without_customer:,} of them without a customer.")
    say(f"As of {found.as_of:%Y-%m-%d %H:%M} UTC. Years are counted in {found.time_zone}.")
    for name in [audience] if audience else audiences:
        _print_audience(name, audiences[name], by)
    say()
    for sentence in _KEY:
        say(sentence)
    if not by:
        say(f"--by breaks the figures down by: {', '.join(found.breakdowns)}.")


def _caveats(found: ReturningReport) -> Iterator[str]:
    yield from found.missing
    if found.counted_from:
        yield (
            f"People have expired, so orders before {found.counted_from}, and the cohorts that "
            "began with them, are left out. Those customers' later orders still count as repeat "
            "orders."
        )
    if found.orders_without_amount:
        yield f"Orders with no amount, which the revenue lacks: {found.orders_without_amount:,}."
    if found.refunds:
        yield f"Refunds, which only lower the revenue: {found.refunds:,}."


def _print_audience(name: AudienceName, audience: Audience, by: str | None) -> None:
    counted = "households" if name == "households" else "customers"
    say()
    say(
        f"{_TITLES[name]}: {audience.returning_customers:,} of {audience.customers:,} {counted} "
        f"came back ({_share(audience.returning_customers, audience.customers)})."
    )
    if (wait := audience.time_to_second_order).median_days is not None:
        say(
            f"Of the {wait.customers:,} whose first two orders have dates, "
            f"half did so within {wait.median_days:,.0f} days."
        )
    say(
        f"{audience.repeat_orders:,} of all {audience.orders:,} orders are repeat orders "
        f"({_share(audience.repeat_orders, audience.orders)})."
    )
    _print(("year", "orders", counted, "new", "returning"), years_table(audience).rows)
    _print(("first order", counted, "came back"), _cohorts(audience))
    _print(
        ("currency", "revenue", "from returning customers", "from repeat orders", "no customer"),
        [
            (
                revenue.currency or "(none)",
                revenue.total,
                _with_share(revenue.from_returning_customers, revenue.total),
                _with_share(revenue.from_repeat_orders, revenue.total),
                _with_share(revenue.without_customer, revenue.total),
            )
            for revenue in audience.revenue
        ],
    )
    _print(
        (by or "", "orders", "repeat", "no customer", counted, "new", "returning", "revenue"),
        list(map(_segment, audience.breakdown)),
    )


def _cohorts(audience: Audience) -> list[Sequence[object]]:
    rows: list[Sequence[object]] = [attrs.astuple(cohort) for cohort in audience.by_cohort]
    if undated := audience.undated_cohort():
        rows.append(("no date", *undated))
    return rows


def _segment(segment: Segment) -> Sequence[object]:
    return (
        segment.value or "(none)",
        segment.orders,
        _with_share(segment.repeat_orders, segment.orders),
        segment.orders_without_customer,
        segment.customers,
        segment.new_customers,
        segment.returning_customers,
        [f"{revenue.total} {revenue.currency or ''}".strip() for revenue in segment.revenue],
    )


def _print(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        say()
        print_table(rows, header)


def _with_share(part: int | Decimal, whole: int | Decimal) -> str:
    return f"{part} ({_share(part, whole)})"


def _share(part: int | Decimal, whole: int | Decimal) -> str:
    return f"{part / whole:.1%}" if whole else "-"


COMMANDS = (report,)
