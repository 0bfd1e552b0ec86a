"""The `dedup` command. Results go to standard output, and all else to standard error."""

import gc
import io
import os
import sys
from typing import Any

import click

from dedup.domain.errors import BadInput, DedupError
from dedup.entrypoints.cli import (
    changes,
    correcting,
    customers,
    demo,
    export,
    intake,
    matching,
    operations,
    privacy,
    quality,
    report,
    review,
    search,
    serve,
    status,
)
from dedup.entrypoints.cli.options import common_options
from dedup.entrypoints.cli.output import complain


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except DedupError as error:
            complain(error)
            context.exit(2 if isinstance(error, BadInput) else 1)
        except BrokenPipeError:
            # The reader, such as `head`, has had enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            context.exit(0)
        except OSError as error:
            complain(f"{error.filename or 'output'}: {error.strerror}.")
            context.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dedup")
@common_options
def main() -> None:
    """Work out which people on orders are the same customer. Start with `dedup demo`.

    A database is a postgresql:// URL or the path of a SQLite file.
    """
    # A name that the terminal's encoding lacks is no reason to fail.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # A first load makes millions of objects and no cycles; the default would keep scanning them.
    gc.set_threshold(500_000, 100, 100)


for _module in (
    demo,
    intake,
    export,
    changes,
    customers,
    search,
    status,
    quality,
    matching,
    report,
    review,
    privacy,
    operations,
    correcting,
    serve,
):
    for _command in _module.COMMANDS:
        main.add_command(common_options(_command))
