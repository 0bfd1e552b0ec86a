"""Why typed text gives no date or amount. No message quotes a birth date."""


class Unreadable(ValueError):
    """The text holds no value of its kind. The message says what is expected."""


class Ambiguous(ValueError):
    """The text has two readings. The message names them, and the flag that settles it in a file."""


class ShortYear(Ambiguous):
    """The year has no century."""


class UnknownZone(Ambiguous):
    """A birth date is written as an instant, whose day depends on the time zone."""
