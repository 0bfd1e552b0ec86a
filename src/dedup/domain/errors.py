"""Errors that users see. Each is one line that names the cause and the remedy.

They point at people by id, because messages end up in logs.
"""

from collections.abc import Mapping

from dedup.domain.phrases import Phrase, phrase


class DedupError(Exception):
    """The base of every error that dedup raises on purpose."""

    @property
    def message(self) -> Phrase:
        """The error's line, in a form that can be stored and translated."""
        if len(self.args) == 1 and isinstance(self.args[0], Phrase):
            return self.args[0]
        return phrase("other", "{text}", text=str(self))

    @property
    def code(self) -> str:
        """What went wrong, for programs, such as `no_customer`; `other` if it has no name."""
        return self.message.code

    @property
    def arguments(self) -> Mapping[str, object]:
        """The values that the line names, such as the customer's id."""
        return self.message.arguments


class BadInput(DedupError):
    """A file, an order, a setting or an argument was refused, and nothing was stored."""


class NotFound(DedupError):
    """The customer, link, decision or dead letter does not exist."""


class Refused(DedupError):
    """The action is understood, but would contradict or damage what is stored."""


class Unavailable(DedupError):
    """A database cannot be used now. No order is to blame: wait, and try again."""


class TimedOut(Unavailable):
    """A transaction outlasted the time-out. The database may be slow, or the work too large."""


class OutOfDate(Unavailable):
    """The store was written under another schema or other rules than this program's."""


class WrongAddress(Unavailable):
    """There is no such database, or it refuses the login."""


class WrongLayout(Unavailable):
    """A database answers, but lacks a table, a column or a privilege."""
