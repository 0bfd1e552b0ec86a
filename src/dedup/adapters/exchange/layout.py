"""Where the exchange database keeps things: the `[source]` section of the settings.

Each field of a table holds the name that the source uses for it. An optional column or table may
be missing while its name is the default one; an empty name says that the source has none. A
`query` stands in place of the table.
"""

from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo

import attrs

from dedup.domain.codes import Genders, Roles, Statuses, require_one_meaning_each
from dedup.domain.sections import WrongSetting, checked


def _in_place_of_table(settings: Any, _: object, query: str | None) -> None:
    if query is not None and not query.strip():
        raise WrongSetting("query", "is empty. Write a SELECT, or leave it out.")
    if query and settings.table not in ("", attrs.fields(type(settings)).table.default):
        raise WrongSetting("query", "stands in place of table. Give only one of them.")


@attrs.frozen(field_transformer=checked)
class OrdersTable:
    table: str = "orders"
    order_id: str = "order_id"
    status: str = "status"
    modified_at: str = "modified_at"
    # Optional.
    ordered_at: str = "ordered_at"
    total_amount: str = "total_amount"
    currency: str = "currency"
    # The further columns that go to analytics, less `leave_out`. None: what is recognised.
    copy: tuple[str, ...] | None = None
    leave_out: tuple[str, ...] = ()
    query: str | None = attrs.field(default=None, validator=_in_place_of_table)


@attrs.frozen(field_transformer=checked)
class PersonsTable:
    table: str = "order_persons"
    order_id: str = "order_id"
    order_person_id: str = "order_person_id"
    first_name: str = "first_name"
    last_name: str = "last_name"
    gender: str = "gender"
    birth_date: str = "birth_date"
    # Optional.
    role: str = "role"
    email: str = "email"
    phone: str = "phone"
    street: str = "street"
    postal_code: str = "postal_code"
    city: str = "city"
    lde_id: str = "lde_id"
    query: str | None = attrs.field(default=None, validator=_in_place_of_table)
    # Optional, and read only with the identifier key.
    pesel: str = "pesel"
    passport: str = "passport"
    loyalty_card: str = "loyalty_card"


@attrs.frozen(field_transformer=checked)
class ItemsTable:
    """The whole table is optional."""

    table: str = "order_items"
    order_id: str = "order_id"
    item_id: str = "item_id"
    copy: tuple[str, ...] | None = None
    leave_out: tuple[str, ...] = ()
    query: str | None = attrs.field(default=None, validator=_in_place_of_table)


@attrs.frozen(field_transformer=checked)
class SourceLayout:
    schema: str | None = None
    # The zone of times that carry no offset.
    time_zone: str = "UTC"
    orders: OrdersTable = OrdersTable()
    persons: PersonsTable = PersonsTable()
    items: ItemsTable = ItemsTable()
    statuses: Statuses = attrs.field(default=Statuses())
    roles: Roles = attrs.field(default=Roles())
    genders: Genders = attrs.field(default=Genders())
    # Load it even if its people look wrongly mapped, as with names the wrong way round.
    trust_mapping: bool = False
    # The longest that one statement may take, or wait for a lock.
    timeout_seconds: float = attrs.field(default=60.0, validator=attrs.validators.ge(1))

    def __attrs_post_init__(self) -> None:
        try:
            ZoneInfo(self.time_zone)
        except (KeyError, ValueError, OSError):
            raise WrongSetting(
                "time_zone", "is not a time zone. Use a name such as Europe/Warsaw or UTC."
            ) from None
        for key in ("statuses", "roles", "genders"):
            require_one_meaning_each(key, getattr(self, key))


def mapping_of(layout: SourceLayout) -> str:
    """Digest what decides how rows are read. Defaults are left out, since releases add some."""
    own = attrs.asdict(layout, filter=lambda field, value: value != field.default)
    usual = attrs.asdict(SourceLayout(), filter=lambda field, value: value != field.default)
    given = {name: own[name] for name in sorted(own) if own[name] != usual.get(name)}
    for name in ("url", "timeout_seconds", "trust_mapping"):
        given.pop(name, None)
    return sha256(repr(given).encode()).hexdigest()[:16]
