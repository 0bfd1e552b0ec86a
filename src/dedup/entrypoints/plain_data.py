"""Results as JSON values, the same from the command line and from the API."""

from datetime import date, datetime
from decimal import Decimal
from typing import Any, TypeVar

import attrs
import cattrs

from dedup.domain.matching.rules import RULES
from dedup.domain.model.customers import Customer
from dedup.domain.model.identifiers import shown
from dedup.domain.model.links import Join
from dedup.domain.model.orders import LinkKey, Person

T = TypeVar("T")


def plain(value: Any) -> Any:
    """Named tuples become objects, and dates and amounts text."""
    if isinstance(value, Customer):
        fields = attrs.asdict(value, recurse=False)
        del fields["names"]
        return plain(
            {"customer_id": fields.pop("id"), **fields, "needs_review": value.needs_review}
        )
    if isinstance(value, Person) and value.identifiers:
        return plain({**attrs.asdict(value), "identifiers": shown(value.identifiers)})
    if isinstance(value, Join):
        return plain({**value._asdict(), "reason": RULES[value.rule].sentence})
    if attrs.has(type(value)):
        return plain(attrs.asdict(value, recurse=False))
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, dict):
        return {key: plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    if isinstance(value, date):
        return value.isoformat()
    return format(value, "f") if isinstance(value, Decimal) else value


_converter = cattrs.Converter()
_converter.register_structure_hook(datetime, lambda text, _: datetime.fromisoformat(text))
_converter.register_structure_hook(LinkKey, lambda fields, _: LinkKey(**fields))


def from_plain(data: object, kind: type[T]) -> T:
    return _converter.structure(data, kind)
