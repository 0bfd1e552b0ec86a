"""The options that several commands share, and the `Deduplicator` that they describe."""

import getpass
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import attrs
import click

if TYPE_CHECKING:
    from dedup.entrypoints.library.deduplicator import Deduplicator
    from dedup.entrypoints.settings.settings import Settings

T = TypeVar("T", bound=Callable[..., Any])

# The one writer keeps no more than these busy.
_MOST_WORKERS = 4


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    if value is not None:
        context.meta[f"dedup.{option.name}"] = value


def _flag(*names: str, **how: Any) -> Callable[[T], T]:
    """It overrides a setting, so the command never sees it."""
    return click.option(*names, expose_value=False, callback=_remember, **how)


def common_options(command: T) -> T:
    """They may stand before or after a command's name."""
    for inner in getattr(command, "commands", {}).values():
        common_options(inner)
    store = _flag("--db", metavar="DB", help="The store.  [default: DEDUP_DB, or dedup.db]")
    config = _flag("--config", type=Path, metavar="FILE", help="Settings.  [default: dedup.toml]")
    return config(store(command))


def source_option(command: T) -> T:
    return _flag("--source", "source_db", metavar="DB", help="The exchange database.")(command)


def analytics_option(command: T) -> T:
    return _flag("--analytics", "analytics_db", metavar="DB", help="The analytics database.")(
        command
    )


def json_option(command: T) -> T:
    return click.option("--json", "as_json", is_flag=True, help="Print JSON.")(command)


def operator_option(command: T) -> T:
    return click.option(
        "--by",
        "operator",
        default=login_name,
        metavar="NAME",
        help="Who acts.  [default: your login]",
    )(command)


def file_options(command: T) -> T:
    for name, metavar, text in (
        ("--time-zone", "ZONE", "Of times that name none.  [default: UTC]"),
        ("--sheet", "NAME", "The workbook's sheet."),
        ("--decimal-mark", "MARK", "Comma or full stop, where the file leaves it open."),
        ("--date-format", "FORMAT", "Such as DD/MM/YYYY, where the file leaves it open."),
        ("--encoding", "NAME", "Such as cp1250.  [default: utf-8]"),
    ):
        command = _flag(name, metavar=metavar, help=text)(command)
    return command


def settings() -> "Settings":
    """The file, then the environment, then the flags."""
    from dedup.entrypoints.settings.settings import Settings

    meta = click.get_current_context().meta
    flags = {key[6:]: value for key, value in meta.items() if key.startswith("dedup.")}
    loaded = Settings.load(flags.pop("config", None))
    of_files = {name: flags.pop(name) for name in attrs.asdict(loaded.files).keys() & flags.keys()}
    for name, value in flags.items():
        if not value.strip():
            raise click.UsageError(f"--{name.removesuffix('_db')} is empty. Name a database.")
    return attrs.evolve(loaded, files=attrs.evolve(loaded.files, **of_files), **flags)


def connect(chosen: "Settings | None" = None, *, create: bool = False) -> "Deduplicator":
    """It is closed when the command ends."""
    from dedup.entrypoints.library.deduplicator import Deduplicator

    chosen = chosen or settings()
    workers = chosen.workers or min(os.cpu_count() or 1, _MOST_WORKERS)
    dedup = Deduplicator.connect(settings=attrs.evolve(chosen, workers=workers), create=create)
    return click.get_current_context().with_resource(dedup)


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
