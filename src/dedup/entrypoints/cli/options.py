"""The options that several commands share, and the `Deduplicator` that they describe."""

import getpass
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import attrs
import click

if TYPE_CHECKING:
    from dedup.adapters.files.options import FileOptions
    from dedup.entrypoints.library.deduplicator import Deduplicator
    from dedup.entrypoints.settings.settings import Settings

T = TypeVar("T", bound=Callable[..., Any])

# The one writer keeps no more than these busy.
_MOST_WORKERS = 4


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    if value not in (None, ()):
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
    trust = "Take it even if its columns look wrongly named."
    command = _flag("--trust-mapping", is_flag=True, default=None, help=trust)(command)
    for flag, name, metavar, text in (
        ("--gender", "genders", "GENDER=CODE", "Such as female=2. Repeats."),
        ("--role", "roles", "ROLE=CODE", "Such as orderer=main. Repeats."),
        ("--status", "statuses", "STATUS=CODE", "Such as cancelled=X. Repeats."),
        ("--leave-out", "leave_out", "HEADER", "Don't read that column. Repeats."),
        ("--column", "columns", "FIELD=HEADER", "Read that column as that field. Repeats."),
    ):
        command = _flag(flag, name, multiple=True, metavar=metavar, help=text)(command)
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
    return attrs.evolve(loaded, files=_with_flags(loaded.files, of_files), **flags)


def _with_flags(files: "FileOptions", flags: dict[str, Any]) -> "FileOptions":
    """The flags that repeat add to the settings."""
    flags["leave_out"] = (*files.leave_out, *flags.get("leave_out", ()))
    flags["columns"] = {**files.columns, **_pairs("--column", flags.get("columns", ()))}
    for name, flag in (("statuses", "--status"), ("roles", "--role"), ("genders", "--gender")):
        given, codes = _pairs(flag, flags.get(name, ())), attrs.asdict(getattr(files, name))
        if given.keys() - codes.keys():
            raise click.UsageError(f"Before the = of {flag}, write one of: {', '.join(codes)}.")
        moved = {code.casefold() for some in given.values() for code in some}
        flags[name] = {
            meaning: [*(it for it in old if it.casefold() not in moved), *given.get(meaning, ())]
            for meaning, old in codes.items()
        }
    return attrs.evolve(files, **flags)


def _pairs(flag: str, values: Iterable[str]) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    for value in values:
        name, _, written = value.partition("=")
        if not (name.strip() and written.strip()):
            raise click.UsageError(f"{flag} needs a name, = and what the file writes. See --help.")
        pairs.setdefault(name.strip().lower(), []).append(written.strip())
    return pairs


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
