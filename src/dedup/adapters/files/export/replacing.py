"""Writes a file whole or not at all."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from dedup.domain.errors import Unavailable


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a draft that takes the file's place if the block succeeds, and is removed if not."""
    file = Path(os.path.realpath(path))
    if path.exists() and not file.is_file():
        # A pipe or a device, such as /dev/stdout, has no contents to keep.
        with path.open("wb") as stream:
            yield stream
        return
    draft = file.with_name(f".{file.name[:50]}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as stream:
            _copy_permissions(file, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    except OSError as error:
        outcome = "is as it was" if file.exists() else "was not written"
        raise Unavailable(
            f"{path}: {error.strerror}. The file {outcome}. Check that its folder exists, has "
            "free space and may be written to, and that no program has the file open."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_permissions(file: Path, draft: Path) -> None:
    """Give the draft the old file's readers, before any personal data is in it."""
    if not file.exists():
        return
    if not os.access(file, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    old = file.stat()
    if hasattr(os, "chown"):
        # Only root may give a file away, but any member may give it to a group.
        with suppress(OSError):
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    # Some network drives have no permissions to set.
    with suppress(OSError):
        draft.chmod(stat.S_IMODE(old.st_mode))
