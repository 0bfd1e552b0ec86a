"""A file's bytes as lines of text."""

import io
from collections.abc import Iterator
from typing import BinaryIO

from dedup.adapters.files import limits
from dedup.domain.errors import BadInput


def read_lines(stream: BinaryIO, encoding: str) -> Iterator[str]:
    """Yield the lines from the start of the stream, each with its line end."""
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, newline="")
    count = 0
    try:
        while line := text.readline(limits.MAX_LINE):
            count += 1
            if len(line) == limits.MAX_LINE:
                raise BadInput(
                    f"row {count} has {limits.MAX_LINE:,} characters or more. Shorten it."
                )
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        # Text is decoded a block ahead of the line being read.
        ahead = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        row = count + len((ahead + b".").splitlines())
        raise BadInput(
            f"row {row} is not {encoding.upper()} text. Name the file's encoding: --encoding "
            "cp1250 for Polish Excel's CSV, or --encoding utf-16 for its Unicode text."
        ) from None
    finally:
        # Otherwise the wrapper would close a stream that is read again.
        if not stream.closed:
            text.detach()
