"""What the store keeps of an erasure."""

from collections.abc import Iterable
from datetime import datetime
from hashlib import blake2b
from typing import Final

import attrs

from dedup.domain.model.orders import LinkKey

NO_SEAT: Final = ""


@attrs.frozen(weakref_slot=False)
class Erasure:
    """Keeps one person off one order.

    The hashes recognise them in any seat. An erasure from before hashes were kept has none, and
    blocks whoever sits in its seat until it is lifted.
    """

    # The seat that they had, or `NO_SEAT` on an order that they were not known to be on.
    key: LinkKey
    at: datetime
    operator: str
    # The same for all who left the order at once, and another for those who left it later.
    id: str = ""
    salt: str = ""
    hashes: tuple[str, ...] = ()
    # The hashes of each fellow traveller who could be taken for anyone with this `id`: a twin, say.
    spared: tuple[tuple[str, ...], ...] = ()
    lifted: bool = False
    # On a person's first record only: all the records that went, and those left to be checked.
    erased: tuple[LinkKey, ...] = ()
    related: tuple[LinkKey, ...] = ()
    # What the access log calls the person, such as "customer 17".
    subject: str = ""

    @property
    def had_seat(self) -> bool:
        """Whether the person is known to have been on the order."""
        return self.key.order_person_id != NO_SEAT

    @property
    def blocks_seat(self) -> bool:
        """Whether it keeps everyone out of its seat, for want of hashes."""
        return not (self.salt or self.lifted)

    @property
    def entry(self) -> tuple[LinkKey, str]:
        """What it is stored under."""
        return self.key, self.id


class Hasher(dict[str, str]):
    """Gives each text's hash on one order. On another order, the same text has another."""

    def __init__(self, order_id: str, salt: str) -> None:
        self._prefix = f"{salt}\0{order_id}\0"

    def __missing__(self, text: str) -> str:
        raw = (self._prefix + text).encode(errors="replace")
        hashed = self[text] = blake2b(raw, digest_size=6).hexdigest()
        return hashed

    def all_of(self, texts: Iterable[str]) -> tuple[str, ...]:
        """Hash some texts. The result is sorted, so a hash's place says nothing of its kind."""
        return tuple(sorted({self[text] for text in texts}))
