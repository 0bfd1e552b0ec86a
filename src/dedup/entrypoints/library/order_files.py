"""Reads the files of one import, and notices any in which nobody can be identified."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from dedup.adapters.files.orders.reader import read_file
from dedup.application.intake.bundles import Bundle, Bundles
from dedup.application.intake.screening import screen
from dedup.application.intake.source_names import qualified
from dedup.application.ports.workbench import Workbench
from dedup.application.reader import Reader
from dedup.application.stages.misreadings import misreadings_in_file
from dedup.application.summary import Progress, Summary
from dedup.domain.model.orders import IncomingOrder, Order
from dedup.domain.model.sources import is_source_name, source_named
from dedup.entrypoints.settings.settings import Settings


def read_files(
    paths: Sequence[Path],
    source: str,
    settings: Settings,
    reader: Reader,
    bench: Workbench,
    progress: Progress,
) -> tuple[Bundles, Summary]:
    """Return the orders of all the files, and a summary of what looks wrong in them."""

    def advance(files_done: int, fraction: float) -> None:
        progress("Reading", (files_done + fraction) / len(paths))

    bundles, summary, left_out = Bundles(bench.pile()), Summary(), set[str]()
    matcher, today, pack = reader.matcher, reader.clock().date(), partial(_bundled, source)
    for done, path in enumerate(paths):
        first = len(bundles)
        for bundle in read_file(
            path,
            settings.files,
            matcher.identifiers,
            bench,
            pack,
            partial(advance, done),
            also=settings.retention.columns,
            left_out=left_out.update,
        ):
            bundles.add(bundle)
        screened = (screen(order, matcher.identifiers).order for order in bundles.orders(first))
        readable = (order for order in screened if isinstance(order, Order))
        summary.misreadings += misreadings_in_file(str(path), readable, matcher, today)
    summary.free_text_columns = tuple(sorted(left_out))
    return bundles, summary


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


def _bundled(source: str, orders: list[IncomingOrder]) -> Bundle:
    return Bundle.of(qualified(orders, source)).packed()
