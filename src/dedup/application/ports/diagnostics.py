"""What `dedup doctor` reports."""

from typing import Literal

import attrs


@attrs.frozen
class Finding:
    """One thing that was examined. The message is one line, with the remedy if one is needed."""

    level: Literal["ok", "warning", "error"]
    subject: str
    message: str
