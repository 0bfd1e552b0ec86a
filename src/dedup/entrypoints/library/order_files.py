"""Reads the files of one import, and notices any in which nobody can be identified."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from dedup.adapters.files.options import FileOptions
from dedup.adapters.files.orders.reader import read_orders
from dedup.application.intake.screening import screen
from dedup.application.privacy.free_text import free_text_columns
from dedup.application.reader import Reader
from dedup.application.stages.misreadings import misreadings_in_file
from dedup.application.summary import Progress, Summary
from dedup.domain.model.orders import IncomingOrder, Order


def read_files(
    paths: Sequence[Path], options: FileOptions, reader: Reader, progress: Progress
) -> tuple[list[IncomingOrder], Summary]:
    """Return the orders of all the files, and a summary of what looks wrong in them."""

    def advance(files_done: int, fraction: float) -> None:
        progress("Reading", (files_done + fraction) / len(paths))

    orders, summary, free_text = list[IncomingOrder](), Summary(), set[str]()
    matcher, today = reader.matcher, reader.clock().date()
    for done, path in enumerate(paths):
        in_file = read_orders([path], options, partial(advance, done), matcher.identifiers)
        screened = (screen(order, matcher.identifiers).order for order in in_file)
        readable = (order for order in screened if isinstance(order, Order))
        summary.misreadings += misreadings_in_file(str(path), readable, matcher, today)
        free_text.update(free_text_columns(in_file))
        orders += in_file
    summary.free_text_columns = tuple(sorted(free_text))
    return orders, summary
