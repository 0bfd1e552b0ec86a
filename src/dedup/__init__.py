"""Works out which people on a tour operator's orders are the same customer.

The names below, `dedup.ports` and `dedup.testing` are the public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dedup.domain.errors import BadInput, DedupError, NotFound, Refused, Unavailable
from dedup.domain.model.orders import Item, LinkKey, Order, Person

if TYPE_CHECKING:
    from dedup.domain.model.customers import Customer
    from dedup.entrypoints.library.deduplicator import Deduplicator
    from dedup.entrypoints.settings import Settings

__all__ = [
    "BadInput",
    "Customer",
    "DedupError",
    "Deduplicator",
    "Item",
    "LinkKey",
    "NotFound",
    "Order",
    "Person",
    "Refused",
    "Settings",
    "Unavailable",
]

# Loaded at first use, so that `dedup --help` answers at once.
_HEAVY = {
    "Customer": "dedup.domain.model.customers",
    "Deduplicator": "dedup.entrypoints.library.deduplicator",
    "Settings": "dedup.entrypoints.settings",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HEAVY:
            raise AttributeError(f"module 'dedup' has no attribute {name!r}")
        return getattr(import_module(_HEAVY[name]), name)
