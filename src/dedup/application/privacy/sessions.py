"""Remembers which of the console's sign-ins have been ended, for every server on this store."""

from datetime import timedelta

import attrs

from dedup.application.transaction import Writer


@attrs.frozen
class Sessions:
    """A session is a signed cookie, so only those that end before their time need a record."""

    _writer: Writer

    def end(self, session_id: str, lifetime: timedelta) -> None:
        """Refuse a session from now on. After `lifetime`, its cookie has run out anyway."""
        now = self._writer.clock()
        with self._writer.bookkeeping() as uow:
            state = uow.state.get()
            ended = {old: until for old, until in state.ended_sessions.items() if until > now}
            ended[session_id] = now + lifetime
            uow.state.change(ended_sessions=ended)

    def has_ended(self, session_id: str) -> bool:
        """Say whether someone has signed out of a session."""
        with self._writer.reading() as uow:
            return session_id in uow.state.get().ended_sessions
