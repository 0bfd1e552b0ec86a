"""What the API takes."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WrapValidator, model_validator

from dedup.application.review.sorting import MOST_LINKS
from dedup.domain.errors import BadInput
from dedup.domain.model.orders import Item, LinkKey, Order, Person
from dedup.domain.normalisation.amounts import read_amount
from dedup.domain.normalisation.misreadings import Ambiguous, Unreadable
from dedup.domain.phrases import phrase

Id = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]


def _as_one_value(given: object, validate: Callable[[object], object]) -> object:
    """Report a fault without its key, which could be a number that was put in the wrong place."""
    try:
        return validate(given)
    except ValidationError:
        raise ValueError('write them as {"pesel": "…"}') from None


class Body(BaseModel):
    # A misspelt field would otherwise be dropped in silence.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class PersonDetails(Body):
    """Without a readable name, surname, gender and birth date, a person cannot be identified."""

    first_name: str | None = None
    last_name: str | None = None
    gender: str | None = Field(None, examples=["M", "K", "F"])
    birth_date: str | None = Field(None, examples=["1985-03-15"])
    email: str | None = Field(None, description="Several are separated by , or ;")
    phone: str | None = Field(None, description="Several are separated by , or ;")
    street: str | None = None
    postal_code: str | None = None
    city: str | None = None
    lde_id: str | None = None
    identifiers: Annotated[dict[str, str | None] | None, WrapValidator(_as_one_value)] = Field(
        None, description="By name: pesel, passport, loyalty_card.", repr=False
    )


class NewPerson(PersonDetails):
    id: Id
    role: Literal["orderer", "payer", "passenger"] = "passenger"


class NewItem(Body):
    id: Id
    details: dict[str, Any] = {}


class NewOrder(Body):
    """An order's whole current state. A time without a zone is in UTC."""

    id: Id
    people: list[NewPerson] = []
    status: Literal["sold", "cancelled", "in_progress"] = "sold"
    modified_at: datetime | None = None
    ordered_at: datetime | None = None
    total_amount: Decimal | None = Field(None, description="Send it as text to keep it exact.")
    currency: str | None = None
    details: dict[str, Any] = {}
    items: list[NewItem] = []

    @model_validator(mode="before")
    @classmethod
    def _read_typed_amount(cls, body: Any) -> Any:
        """Read an amount such as `1 234,50 zł`. Other text is left for its field to refuse."""
        if isinstance(body, dict) and isinstance(typed := body.get("total_amount"), str):
            named = body.get("currency")
            with suppress(Unreadable, Ambiguous):
                amount, currency = read_amount(typed, str(named) if named else None)
                return body | {"total_amount": amount, "currency": named or currency}
        return body

    def order(self) -> Order:
        fields: dict[str, Any] = dict(self)
        fields["people"] = [Person(**dict(person)) for person in self.people]
        fields["items"] = [Item(**dict(item)) for item in self.items]
        try:
            return Order(**fields)
        except OverflowError:
            raise BadInput(
                phrase(
                    "api_time_out_of_range",
                    "A time of order {order} is out of range. Correct it.",
                    order=self.id,
                )
            ) from None


class Submission(Body):
    orders: list[NewOrder] = Field(max_length=1000)
    source_name: str | None = Field(
        None, description="The system that they come from. Order 17 of `old` becomes `old:17`."
    )


class Link(Body):
    """One person on one order."""

    order_id: Id
    order_person_id: Id

    @property
    def key(self) -> LinkKey:
        return LinkKey(self.order_id, self.order_person_id)


class Pair(Body):
    a: Link
    b: Link


class Note(Body):
    note: str = Field("", max_length=2000)
    seen: str | None = Field(
        None,
        max_length=100,
        description="From /api/review/case. If its customers have changed since, nothing is saved.",
    )


class PairDecision(Pair, Note):
    pass


class Detachment(Note):
    link: Link


class Links(Body):
    links: list[Link] = Field(min_length=1, max_length=MOST_LINKS)


class Groups(Body):
    groups: list[list[Link]] = Field(max_length=MOST_LINKS, description="One for each person.")

    @property
    def keys(self) -> list[list[LinkKey]]:
        return [[link.key for link in group] for group in self.groups]


class Sorting(Groups, Note):
    pass


class Search(Body):
    text: str = Field(max_length=200)
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(50, ge=1, le=500)
