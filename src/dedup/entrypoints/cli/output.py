"""Prints results. Users' text is never taken for markup or for terminal controls."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import groupby
from operator import attrgetter

import attrs
import click

from dedup.application.summary import LEFT_OUT, ORDER_DATA, Progress, Summary

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SUMMARY = {
    "orders": "orders read",
    "orders_added": "  added",
    "orders_changed": "  changed",
    "orders_cancelled": "  cancelled",
    "orders_unchanged": "  unchanged",
    "orders_not_sold": "  not sold",
    "orders_outdated": "  ignored, older than what is stored",
    "orders_cleaned": "  cleaned of characters that cannot be stored",
    "orders_held_back": "  held back, as the source looks half restored",
    "dead_letters": "  failed: see `dedup dead-letters list`",
    "orders_vanished": "orders gone from the source",
    "new": "people added",
    "changed": "people changed",
    "removed": "people removed",
    "already_processed": "people already processed",
    "skipped": "people skipped: see `dedup export`",
    "unusable_genders": "  with a gender code that is not known",
    "unusable_birth_dates": "  with a birth date that cannot be used",
    "certain_merges": "certain merges",
    "probable_merges": "probable merges: see `dedup review list`",
    "splits": "splits",
    "deleted_customers": "customers deleted",
    "capped_blocks": "blocks that hit the cap of candidates",
    "expired": "people erased, as their orders are too old",
    "repaired": "orders repaired in analytics",
    "delivered": "orders sent to analytics",
}
_USES = {ORDER_DATA: "order data", LEFT_OUT: "left out"}


def say(text: object = "", *, err: bool = False) -> None:
    click.echo(_shown(text), err=err)


def complain(cause: object) -> None:
    click.echo(f"Error: {_shown(cause)}", err=True)


def print_json(value: object) -> None:
    from dedup.entrypoints.plain_data import plain

    click.echo(json.dumps(plain(value), indent=2, ensure_ascii=False).encode())


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    """Plain columns that are never cut or wrapped, so that they can be searched and copied."""
    lines = [[_shown(cell) for cell in row] for row in ([header] if header else [])]
    lines += [[_shown(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def print_fields(value: attrs.AttrsInstance) -> None:
    print_table((name.replace("_", " "), inner) for name, inner in attrs.asdict(value).items())


def print_summary(summary: Summary, as_json: bool = False) -> None:
    if as_json:
        print_json(summary)
        return
    for file, columns in groupby(summary.columns, attrgetter("file")):
        rows = [(it.header, _USES.get(it.use, it.use), it.note) for it in columns]
        print_table(rows, (f"column of {file}", "read as", ""))
        say()
    for name, label in _SUMMARY.items():
        if (count := getattr(summary, name)) or name == "orders":
            say(f"{count:>10,}  {label}")


def fail_if_misread(summary: Summary, stored: bool) -> None:
    """Say why a file or a source was of no use, and exit with status 1."""
    unmatched = stored and summary.skipped
    for cause in summary.misreadings:
        complain(f"{cause} The orders are stored, without customers." if unmatched else cause)
    if summary.misreadings:
        click.get_current_context().exit(1)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show a moving bar from the first step on, or in a log its last state."""
    from rich.console import Console
    from rich.progress import Progress as Bars

    bars = Bars(console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False)
    with ExitStack() as shown:
        steps: dict[str, int] = {}

        def show(step: str, done: float) -> None:
            # Started earlier, it would draw over a question.
            if not steps:
                shown.enter_context(bars)
            if step not in steps:
                finish()
                steps[step] = len(steps)
                bars.add_task(step, total=1)
            bars.update(bars.task_ids[steps[step]], completed=done)

        def finish() -> None:
            for task in bars.task_ids:
                bars.update(task, completed=1)

        yield show
        finish()


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple | list) and not hasattr(value, "_fields"):
        return ", ".join(map(_shown, value))
    return "" if value is None else _CONTROLS.sub("\ufffd", str(value))
