"""Cleans an incoming order, holds it to the limits, and takes its digest."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from operator import attrgetter
from types import NoneType
from typing import Any, Final, NamedTuple

import attrs
import orjson

from dedup.application.intake.erased_orders import ErasedOrder
from dedup.application.intake.hashing import require_known, with_hashes
from dedup.application.intake.redaction import without_its_people
from dedup.application.json_values import digest, to_json
from dedup.domain.errors import BadInput
from dedup.domain.model.links import ERASED, TOO_LONG
from dedup.domain.model.orders import (
    PASSENGER,
    ROLES,
    SOLD,
    STATUSES,
    IncomingOrder,
    Item,
    Order,
    Person,
    UnreadableOrder,
)
from dedup.domain.normalisation.amounts import read_amount
from dedup.domain.normalisation.dates import birth_date_or_text
from dedup.domain.normalisation.identifiers import Identifiers
from dedup.domain.normalisation.misreadings import Ambiguous, Unreadable
from dedup.domain.normalisation.normaliser import LONGEST_NAME
from dedup.domain.phrases import Phrase, phrase

MOST_PEOPLE: Final = 5_000
LONGEST_ID: Final = 200
LONGEST_FIELD: Final = 2_000
LARGEST_DETAILS: Final = 1_000_000

_FIELDS = tuple(name for name in attrs.fields_dict(Person) if name != "identifiers")
_values_of = attrgetter(*_FIELDS)
# No database takes these as text.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_NOBODY: Mapping[str, str] = {}
_THE_ORDER_ID = phrase("the_order_id", "The order id")
_EACH_PERSONS_ID = phrase("each_persons_id", "Each person's id")
_EACH_ITEMS_ID = phrase("each_items_id", "Each item's id")
# The JSON library stops at 255 levels, some of which the store itself needs.
_DEEPEST = 200
TOO_DEEP: Final = phrase(
    "details_too_deep",
    "The order's details are nested too deeply. Flatten them, or leave them out.",
)


class Screened(NamedTuple):
    order: IncomingOrder
    digest: int
    # People who are skipped whatever their data says, with the reason.
    forced_skips: Mapping[str, str] = _NOBODY
    cleaned: bool = False
    # Those that were invalid, or could not be hashed for want of the key.
    identifiers_dropped: int = 0


class _Unacceptable(Exception):
    pass


def screen(
    order: IncomingOrder, identifiers: Identifiers, erased: ErasedOrder | None = None
) -> Screened:
    """Return an order as it may be stored. The `erased` leave no trace, not even in its digest."""
    if isinstance(order, Order):
        try:
            hashed, dropped = with_hashes(order, identifiers)
            screened = _screen(hashed, erased)
            return screened._replace(identifiers_dropped=dropped) if dropped else screened
        except _Unacceptable as fault:
            order = UnreadableOrder(order.id, fault.args[0], order.modified_at)
        except RecursionError:
            order = UnreadableOrder(order.id, TOO_DEEP, order.modified_at)
    storable_id = _UNSTORABLE.sub("\ufffd", str(order.id)[:LONGEST_ID])
    # Cleaning gives plain text, so a phrase that needs none is kept with its code.
    cause = _clean(order.cause) if _UNSTORABLE.search(order.cause) else order.cause
    order = UnreadableOrder(storable_id, cause, order.modified_at)
    return Screened(order, digest(orjson.dumps([order.cause, order.modified_at])))


def is_id(text: object) -> bool:
    return (
        isinstance(text, str)
        and 0 < len(text) <= LONGEST_ID
        and (text.isprintable() or not _UNSTORABLE.search(text))
    )


def require_types(order: object, identifiers: Identifiers) -> None:
    """Raise `BadInput` if a program has built an order from values of the wrong type."""
    if not isinstance(order, Order) or not isinstance(order.id, str):
        raise BadInput("Submit a list of Order objects, each with its id as text.")
    moment = (datetime, NoneType)
    expected: list[tuple[str, object, tuple[type, ...]]] = [
        ("modified_at", order.modified_at, moment),
        ("ordered_at", order.ordered_at, moment),
        ("currency", order.currency, (str, NoneType)),
        ("details", order.details, (Mapping,)),
        *(("each person", person, (Person,)) for person in order.people),
        *(("each item", item, (Item,)) for item in order.items),
    ]
    for person in (given for given in order.people if isinstance(given, Person)):
        require_known(person, identifiers)
        for name, value in zip(_FIELDS, _values_of(person), strict=True):
            allowed = (date, str, NoneType) if name == "birth_date" else (str, NoneType)
            expected.append((f"a person's {name}", value, allowed))
    for name, value, kinds in expected:
        if not isinstance(value, kinds):
            raise BadInput(
                f"In order {order.id[:LONGEST_ID]!r}, {name} must be of type {kinds[0].__name__}, "
                f"not {type(value).__name__}. Nothing was submitted."
            )


def _screen(order: Order, erased: ErasedOrder | None) -> Screened:
    _require_ids([order.id], _THE_ORDER_ID)
    if order.status not in STATUSES:
        raise _Unacceptable(
            phrase(
                "bad_status",
                "The status is none of {statuses}. Correct it.",
                statuses=", ".join(STATUSES),
            )
        )
    if order.status != SOLD:
        # Only its status and time matter, so nothing else on it can hold up a cancellation.
        return Screened(Order(order.id, status=order.status, modified_at=order.modified_at), 0)
    if len(order.people) > MOST_PEOPLE:
        raise _Unacceptable(
            phrase(
                "too_many_people",
                "The order has more than {limit:,} people. Divide it.",
                limit=MOST_PEOPLE,
            )
        )
    _require_ids([person.id for person in order.people], _EACH_PERSONS_ID)
    if order.items:
        _require_ids([item.id for item in order.items], _EACH_ITEMS_ID)
    if order.details or order.items:
        _require_shallow([order.details, *(item.details for item in order.items)])
        order = without_its_people(order)
    if not erased and _looks_plain(order):
        try:
            raw = _serialised(order)
        except TypeError:
            raw = b"\\u0000"
        if len(raw) <= LONGEST_FIELD and b"\\u0000" not in raw:
            return Screened(order, digest(raw))
    return _thoroughly(order, erased)


def _require_shallow(values: list[Any]) -> None:
    for _ in range(_DEEPEST):
        nested = [it for it in values if isinstance(it, Mapping | list | tuple)]
        values = [
            inner for it in nested for inner in (it.values() if isinstance(it, Mapping) else it)
        ]
        # By identity, or data that holds itself twice would double at each level.
        if not (values := list({id(it): it for it in values if not isinstance(it, str)}.values())):
            return
    raise _Unacceptable(TOO_DEEP)


def _require_ids(ids: list[str], what: Phrase) -> None:
    if not all(map(is_id, ids)) or len(set(ids)) < len(ids):
        raise _Unacceptable(
            phrase(
                "bad_id",
                "{what} must be its own text of 1 to {limit} characters, with no NUL. Correct it.",
                what=what,
                limit=LONGEST_ID,
            )
        )


def _looks_plain(order: Order) -> bool:
    """Nearly every order is, and a first load has no time for more."""
    for person in order.people:
        if not (
            (type(person.birth_date) is date or person.birth_date is None)
            and person.role in ROLES
            and len(person.first_name or "") + len(person.last_name or "") <= LONGEST_NAME
        ):
            return False
    amount = order.total_amount
    return amount is None or (type(amount) is Decimal and _is_amount(amount))


def _thoroughly(order: Order, erased: ErasedOrder | None) -> Screened:
    people, forced_skips = [], {}
    for person in order.people:
        role = str(person.role).strip().lower()
        role = role if role in ROLES else PASSENGER
        values = _clean(dict(zip(_FIELDS, _values_of(person), strict=True)))
        for name, value in values.items():
            limit = LONGEST_NAME if name.endswith("_name") else LONGEST_FIELD
            if isinstance(value, str) and len(value) > limit:
                forced_skips[person.id] = (
                    f"{TOO_LONG}: {name.replace('_', ' ')} over {limit} characters"
                )
                # Still too long, so that screening it again gives the same.
                values[name] = value[: limit + 1]
        values |= {"role": role, "birth_date": birth_date_or_text(values["birth_date"])}
        people.append(Person(**values, identifiers=person.identifiers))
    amount, currency = _money(order.total_amount, _clean(order.currency))
    clean = attrs.evolve(
        order,
        people=people,
        total_amount=amount,
        currency=currency,
        details=_clean(order.details),
        items=[Item(item.id, _clean(item.details)) for item in order.items],
    )
    try:
        size = len(to_json([clean.currency, clean.details, [item.details for item in clean.items]]))
    except TypeError:
        raise _Unacceptable(
            phrase(
                "details_not_json", "The order's details are not JSON values. Write them as text."
            )
        ) from None
    if size > LARGEST_DETAILS:
        raise _Unacceptable(
            phrase(
                "details_too_large",
                "The order's details and items are over {limit:,} bytes. "
                "Leave the long column out in the settings.",
                limit=LARGEST_DETAILS,
            )
        )
    texts = [value for person in order.people for value in _values_of(person)]
    cleaned = clean.details != order.details or clean.items != order.items or _clean(texts) != texts
    if erased:
        clean, seats = erased.cleaned(clean)
        forced_skips |= dict.fromkeys(seats, ERASED)
    return Screened(clean, digest(_serialised(clean)), forced_skips, cleaned)


def _clean(value: Any) -> Any:
    if isinstance(value, str):
        return _UNSTORABLE.sub("", value)
    if isinstance(value, Mapping):
        return {_clean(key): _clean(inner) for key, inner in value.items()}
    return [_clean(inner) for inner in value] if isinstance(value, list) else value


def _money(amount: object, currency: str | None) -> tuple[Decimal | None, str | None]:
    if amount is None:
        return None, currency
    with suppress(Unreadable, Ambiguous):
        if _is_amount((money := read_amount(str(amount), currency)).amount):
            return money
    raise _Unacceptable(
        phrase(
            "bad_total_amount", "The total amount is not a number of at most 18 digits. Correct it."
        )
    )


def _is_amount(amount: Decimal) -> bool:
    return amount.is_finite() and abs(amount.adjusted()) < 18


def _serialised(order: Order) -> bytes:
    amount = order.total_amount
    return to_json(
        (
            order.ordered_at,
            None if amount is None else amount.normalize(),
            order.currency,
            order.details,
            [(item.id, item.details) for item in order.items],
            list(map(_values_of, order.people)),
            # Absent from an order that has none, whose digest is then the one already stored.
            *[(who.id, sorted(who.identifiers.items())) for who in order.people if who.identifiers],
        )
    )
