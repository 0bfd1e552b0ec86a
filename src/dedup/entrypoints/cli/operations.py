"""Commands that set the system up and keep it right."""

import logging
from pathlib import Path

import attrs
import click

from dedup.domain.errors import Refused
from dedup.entrypoints.cli import options
from dedup.entrypoints.cli.logs import configure_logs
from dedup.entrypoints.cli.output import (
    fail_if_misread,
    print_json,
    print_summary,
    print_table,
    say,
)


@click.command()
@click.argument("file", type=Path, default="dedup.toml")
def init(file: Path) -> None:
    """Write a commented settings file."""
    from dedup.adapters.files.export.replacing import replacing
    from dedup.entrypoints.settings.settings import settings_template

    if file.exists():
        raise Refused(f"{file} is already there. Move it away, or name another file.")
    with replacing(file) as target:
        target.write(settings_template().encode())
    say(f"Wrote {file}. Edit it, then run `dedup doctor`.")


@click.command()
@options.source_option
@options.analytics_option
@options.json_option
def doctor(as_json: bool) -> None:
    """Test every connection and the source's mapping."""
    findings = options.connect().doctor()
    if as_json:
        print_json(findings)
    else:
        print_table(map(attrs.astuple, findings))
    if any(finding.level == "error" for finding in findings):
        raise click.exceptions.Exit(1)


@click.command()
def migrate() -> None:
    """Create the store's tables, or bring them up to this release."""
    dedup = options.connect(create=True)
    before, after = dedup.migrate()
    if before == after:
        say(f"The store is already at schema {after}.")
    else:
        say(f"The store went from {f'schema {before}' if before else 'nothing'} to schema {after}.")
    if dedup.status().rebuild_due:
        say("Its rules are not this release's, or not these settings. See `dedup doctor`.")


@click.command()
@options.source_option
@options.analytics_option
@options.json_option
def check(as_json: bool) -> None:
    """Verify the store, and its agreement with the source and analytics."""
    dedup = options.connect()
    problems = dedup.check()
    if as_json:
        print_json({"ok": not problems, "problems": problems})
    else:
        for problem in problems:
            examples = ", ".join(problem.examples)
            say(f"{problem.kind}: {problem.count:,} ({examples}). {problem.message}")
        if not problems:
            say("All checks hold.")
        if dead := dedup.status().dead_letters:
            say(f"Not compared: {dead:,} orders in the dead letters.")
    if problems:
        raise click.exceptions.Exit(1)


@click.command()
@options.source_option
@options.analytics_option
@click.option("--allow-loss", is_flag=True, help="Follow a source that has lost many rows at once.")
@click.option("--source-name", metavar="NAME", help='Only this source; "" is the unnamed one.')
@click.option("--adopt", is_flag=True, help="Take over analytics that another store has filled.")
@options.json_option
def reconcile(allow_loss: bool, adopt: bool, source_name: str | None, as_json: bool) -> None:
    """Compare everything with the source and analytics now, and repair what differs."""
    configure_logs(logging.WARNING)
    settings = options.settings()
    # Or a mistyped --db would make an empty store, and analytics would be emptied to match it.
    dedup = options.connect(settings, create=settings.has_sources)
    summary = dedup.reconcile(allow_loss=allow_loss, source_name=source_name, adopt=adopt)
    print_summary(summary, as_json)
    alerts = [alert.message for alert in dedup.status().alerts if alert.kind == "held_back"]
    if summary.orders_held_back:
        raise Refused(
            f"{summary.orders_held_back:,} orders were left as they are. {' '.join(alerts)}"
        )
    # Vanished orders that are only reported leave nothing undone, but the source is not well.
    for alert in alerts:
        say(f"Warning: {alert}", err=True)
    fail_if_misread(summary, stored=True)


@click.command()
@click.option("--dry-run", is_flag=True, help="List what would merge and split, and stop.")
@options.analytics_option
@options.json_option
@click.option(
    "--forget-identifiers",
    is_flag=True,
    help="First remove every hashed number. To replace the key, see `reload --new-key`.",
)
def rebuild(dry_run: bool, forget_identifiers: bool, as_json: bool) -> None:
    """Regroup everything, under the store's rules with any that the settings change."""
    dedup = options.connect()
    result = dedup.rebuild(dry_run=dry_run, forget_identifiers=forget_identifiers)
    events, profiles = result.events, result.summary.profiles_written
    if as_json:
        print_json(events)
    elif profiles and not events:
        verb = "would change" if dry_run else "changed"
        say(f"No merge or split, but {profiles:,} profiles or flags {verb}.")
    elif not events:
        say("No customer would change." if dry_run else "No customer changed.")
    else:
        rows = ((e.kind, e.customer_id, e.other_ids, e.links, e.rules) for e in events)
        print_table(rows, ("what", "customer", "other ids", "links", "rule"))
        say(f"{len(events):,} changes{', none of them stored' if dry_run else ''}.")
    for what, (before, after) in (("Flagged", result.flagged), ("Suggested", result.suggestions)):
        if before != after and not as_json:
            say(f"{what}: {before:,} before, {after:,} after.")
    if not dry_run:
        dedup.process()


@click.group("dead-letters")
def dead_letters() -> None:
    """The orders that failed for good."""


@dead_letters.command("list")
@click.option("--retrying", is_flag=True, help="Those that wait for another attempt instead.")
@click.option("--discarded", is_flag=True, help="Those that were given up instead.")
@options.json_option
def list_dead(retrying: bool, discarded: bool, as_json: bool) -> None:
    """List them, with their causes."""
    if retrying and discarded:
        raise click.UsageError("Give either --retrying or --discarded.")
    desk = options.connect().dead_letters
    found = desk.retrying() if retrying else desk.discarded() if discarded else desk.list()
    if as_json:
        print_json(found)
    elif found:
        print_table(
            ((d.id, d.order_id, d.step, d.error) for d in found), ("id", "order", "step", "error")
        )
    else:
        say("There are none." if retrying or discarded else "There are no dead letters.")
    if not (as_json or retrying or discarded) and desk.retrying(limit=1):
        say("Failed orders wait for another attempt. See `dedup dead-letters list --retrying`.")


@dead_letters.command()
@click.argument("ids", nargs=-1, type=int)
@click.option("--all", "everything", is_flag=True, help="Retry all of them.")
@options.source_option
@options.analytics_option
def retry(ids: tuple[int, ...], everything: bool) -> None:
    """Try again: now where the databases are given, else at the next run."""
    if everything == bool(ids):
        raise click.UsageError("Give either ids or --all.")
    configure_logs(logging.WARNING)
    dedup = options.connect()
    count = dedup.dead_letters.retry(None if everything else ids)
    dedup.runner().run_once()
    left = dedup.status()
    say(f"Retried {count:,}. Now {left.dead_letters:,} dead letters, and {left.pending:,} pending.")
    for letter in dedup.dead_letters.list():
        if letter.advice and (everything or letter.id in ids):
            say(f"Order {letter.order_id}: {letter.error} {letter.advice}")
    for alert in left.alerts if left.retrying_orders else ():
        say(alert.message)


@dead_letters.command()
@click.argument("ids", nargs=-1, type=int, required=True)
def discard(ids: tuple[int, ...]) -> None:
    """Give these versions of the orders up. A later version is still taken."""
    say(f"Discarded {options.connect().dead_letters.discard(ids):,}.")


COMMANDS = (init, doctor, migrate, check, reconcile, rebuild, dead_letters)
