"""Reads the files of one import, and notices any that is misread."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from dedup.adapters.files.orders.order_details import FREE_TEXT
from dedup.adapters.files.orders.reader import read_file
from dedup.application.intake.order_batches import OrderBatch, OrderBatches
from dedup.application.intake.screening import screen
from dedup.application.intake.source_names import qualified
from dedup.application.ports.workspace import Workspace
from dedup.application.reader import Reader
from dedup.application.stages.misreadings import misreadings_in_file
from dedup.application.summary import ColumnUse, Progress, Summary
from dedup.domain.errors import BadInput
from dedup.domain.matching.misfits import misfits
from dedup.domain.model.orders import IncomingOrder, Order
from dedup.domain.model.sources import is_source_name, source_named
from dedup.entrypoints.settings.settings import Settings


def read_files(
    paths: Sequence[Path],
    source: str,
    settings: Settings,
    reader: Reader,
    workspace: Workspace,
    progress: Progress,
) -> tuple[OrderBatches, Summary]:
    """Return the orders of all the files, and a summary of what looks wrong in them."""

    def advance(files_done: int, fraction: float) -> None:
        progress("Reading", (files_done + fraction) / len(paths))

    batches, summary, columns = OrderBatches(workspace.spool()), Summary(), list[ColumnUse]()
    matcher, today, pack = reader.matcher, reader.clock().date(), partial(_packed, source)
    for done, path in enumerate(paths):
        first = len(batches)
        for batch in read_file(
            path,
            settings.files,
            matcher.identifiers,
            workspace,
            pack,
            partial(advance, done),
            also=settings.retention.columns,
            report=columns.extend,
        ):
            batches.add(batch)
        if not settings.files.trust_mapping and (found := misfits(batches.orders(first), matcher)):
            raise BadInput(
                f"{path}: its columns look wrongly named: {' '.join(found)} Correct them with "
                "--column or --gender. If the data really is so, give --trust-mapping."
            )
        screened = (screen(order, matcher.identifiers).order for order in batches.orders(first))
        readable = (order for order in screened if isinstance(order, Order))
        summary.misreadings += misreadings_in_file(str(path), readable, matcher, today)
    summary.columns = tuple(columns)
    summary.free_text_columns = tuple(sorted({it.header for it in columns if FREE_TEXT in it.note}))
    summary.misreadings += _all_unreadable(batches.orders())
    return batches, summary


def _all_unreadable(orders: Iterable[IncomingOrder]) -> tuple[str, ...]:
    cause = ""
    for order in orders:
        if isinstance(order, Order):
            return ()
        cause = cause or order.cause
    return (f"No order could be read. {cause}",) if cause else ()


def files_by_source(
    paths: Iterable[str | PathLike[str]], source_name: str | None, *, named: bool
) -> dict[str, list[Path]]:
    """Sort files by their system. With `named`, one may name its own, as `old=orders.csv`."""
    files = defaultdict(list)
    for path in map(Path, paths):
        name, _, rest = str(path).partition("=")
        if named and rest and is_source_name(name) and not path.exists():
            files[name].append(Path(rest))
        else:
            files[source_named(source_name or None)].append(path)
    return files


def _packed(source: str, orders: list[IncomingOrder]) -> OrderBatch:
    return OrderBatch.of(qualified(orders, source)).packed()
