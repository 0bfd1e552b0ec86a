"""`dedup status`: what the store holds, what waits, and which part is down."""

from datetime import datetime

import attrs
import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.output import print_json, print_table, say


@click.command()
@click.option("--forget", metavar="JOB", help="Stop reporting on a job that is gone for good.")
@options.json_option
def status(forget: str | None, as_json: bool) -> None:
    """Count orders, customers and queued work, and say which part is down."""
    dedup = options.connect()
    if forget is not None:
        dedup.forget_job(forget)
    found = dedup.status()
    if as_json:
        print_json(found)
        return
    counts = attrs.asdict(found, filter=attrs.filters.exclude("jobs", "alerts"))
    print_table((name.replace("_", " "), value) for name, value in counts.items())
    if found.jobs:
        say()
        print_table(
            ((job.job, job.state, _time(job.worked_at), _time(job.cursor)) for job in found.jobs),
            ("job", "state", "last worked (UTC)", "read up to (UTC)"),
        )
    from dedup.application.maintenance.reload import reload_advice

    warnings = [alert.message for alert in found.alerts]
    if found.rebuild_due:
        warnings.append(
            "The rules or word lists have changed: a rebuild is due. See `dedup rebuild --dry-run`."
        )
    warnings += map(reload_advice, found.reload_due)
    for warning in warnings:
        say()
        say(warning)


@click.command()
@options.json_option
def vanished(as_json: bool) -> None:
    """List the sold orders that were deleted from their source, and still count."""
    orders = options.connect().vanished_orders()
    if as_json:
        print_json(orders)
    elif orders:
        rows = ((order.order_id, _time(order.modified_at)) for order in orders)
        print_table(rows, ("order", "last modified (UTC)"))
    else:
        say("No order is known to have vanished.")


def _time(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S}" if moment else ""


COMMANDS = (status, vanished)
