"""Slows down whoever guesses at a token."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable
from hashlib import sha256
from threading import Lock

import attrs

FREE_GUESSES = 5
LONGEST_WAIT_SECONDS = 60
_FORGOTTEN_AFTER_SECONDS = 900
_MOST_ADDRESSES = 10_000
_MOST_REMEMBERED = 20


@attrs.define
class _Guesser:
    count: int = 0
    last_at: float = 0
    # Hashes of the first wrong tokens. A script with an outdated one is not guessing.
    tried: set[bytes] = attrs.field(factory=set)


class Guesses:
    """After a few wrong tokens, an address must wait twice as long before each further one."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, Lock()
        self._of: OrderedDict[str, _Guesser] = OrderedDict()

    def admit(self, address: str, token: str, *, is_right: bool) -> None:
        """Count a try, or raise `TooSoon`. A right token waits too, or waiting would show it."""
        with self._lock:
            now, guesser = self._clock(), self._of.get(address)
            if guesser is None or now - guesser.last_at > _FORGOTTEN_AFTER_SECONDS:
                guesser = _Guesser()
            elif guesser.count >= FREE_GUESSES:
                wait = min(2 ** min(guesser.count - FREE_GUESSES + 1, 16), LONGEST_WAIT_SECONDS)
                if now < guesser.last_at + wait:
                    raise TooSoon(math.ceil(guesser.last_at + wait - now))
            hashed = sha256(token.encode(errors="replace")).digest()
            if is_right or hashed in guesser.tried:
                return
            guesser.count, guesser.last_at = guesser.count + 1, now
            if len(guesser.tried) < _MOST_REMEMBERED:
                guesser.tried.add(hashed)
            self._of[address] = guesser
            self._of.move_to_end(address)
            if len(self._of) > _MOST_ADDRESSES:
                self._of.popitem(last=False)


class TooSoon(Exception):
    """An address has sent too many wrong tokens, and may send the next in `seconds`."""

    def __init__(self, seconds: int) -> None:
        super().__init__(seconds)
        self.seconds = seconds
