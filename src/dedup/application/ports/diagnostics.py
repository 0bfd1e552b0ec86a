"""What `dedup doctor` reports."""

from typing import Literal, Protocol, runtime_checkable

import attrs


@attrs.frozen
class Finding:
    """One thing that was examined. The message is one line, with the remedy if one is needed."""

    level: Literal["ok", "warning", "error"]
    subject: str
    message: str


@runtime_checkable
class Examinable(Protocol):
    """A source or a sink that can test itself. It is optional."""

    def examine(self) -> list[Finding]:
        """Test the connection, the tables and the privileges, changing nothing."""
