"""Commands for the change feed."""

import click

from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.output import print_json, print_table, say


@click.command()
@click.option("--after", metavar="CURSOR", help="Go on from an entry.  [default: the start]")
@click.option("--limit", type=int, default=1000, show_default=True, help="The most entries.")
@click.option("--latest", is_flag=True, help="Print only the cursor of this moment.")
@options.json_option
def changes(after: str | None, limit: int, latest: bool, as_json: bool) -> None:
    """List the customer ids that changed, oldest first, without personal data."""
    if latest and after is not None:
        raise click.UsageError("Give either --after or --latest.")
    dedup = options.connect()
    if latest:
        cursor = dedup.latest_cursor()
        print_json({"cursor": cursor}) if as_json else say(cursor)
    elif as_json:
        print_json(dedup.changes(after, limit))
    else:
        rows = (
            (
                change.cursor,
                f"{change.at:%Y-%m-%d %H:%M}",
                change.kind,
                change.customer_id,
                change.other_ids,
            )
            for change in dedup.changes(after, limit)
        )
        print_table(rows, ("cursor", "when (UTC)", "what", "customer", "other ids"))


@click.command("prune-changes")
@click.option("--days", type=int, required=True, help="Keep the entries of this many days.")
def prune_changes(days: int) -> None:
    """Remove the change feed's old entries. A consumer that is further behind must start again."""
    say(f"Removed {options.connect().prune_changes(days):,} entries.")


COMMANDS = (changes, prune_changes)
