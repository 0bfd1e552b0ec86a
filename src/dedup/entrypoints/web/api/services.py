"""The routes that a service's token opens. They answer with ids and verdicts only."""

from fastapi import APIRouter

from dedup.application.intake.receipts import Receipt
from dedup.domain.errors import BadInput, NotFound
from dedup.domain.model.orders import Person
from dedup.domain.phrases import phrase
from dedup.entrypoints.web.api import bodies, replies
from dedup.entrypoints.web.callers import Dedup, Who

router = APIRouter(prefix="/api", tags=["services"])


@router.post("/orders")
def submit_orders(dedup: Dedup, body: bodies.Submission) -> replies.Receipts:
    """Take orders in, and give each person's customer id. Sending one twice changes nothing."""
    receipts = dedup.take([sent.order() for sent in body.orders], source_name=body.source_name)
    return replies.Receipts(orders=list(map(_reply_to, receipts)))


@router.get("/orders")
def resolve_order(dedup: Dedup, order_id: str) -> replies.Receipt:
    """The customer ids of an order's people, as they are now."""
    receipt = _reply_to(dedup.receipts([order_id])[0])
    if receipt.state == "processed" and not receipt.people:
        raise NotFound(
            phrase(
                "nobody_on_order", "There is nobody on this order. It may be unknown or cancelled."
            )
        )
    return receipt


@router.get("/resolve")
def resolve(
    dedup: Dedup,
    customer_id: int | None = None,
    order_id: str | None = None,
    order_person_id: str | None = None,
) -> replies.Resolution:
    """Today's customer id for an earlier one, or for a person on an order."""
    if customer_id is not None and order_id is None and order_person_id is None:
        customer = dedup.customer(customer_id)
        found = customer.id if customer else None
    elif customer_id is None and order_id is not None and order_person_id is not None:
        # A receipt also knows the incomplete people who are attached.
        found = dedup.receipts([order_id])[0].customer_ids.get(order_person_id)
    else:
        raise BadInput(
            phrase(
                "customer_or_person", "Give either customer_id, or order_id and order_person_id."
            )
        )
    if found is None:
        raise NotFound(
            phrase(
                "unresolved", "There is no such customer. Their last order may have been cancelled."
            )
        )
    return replies.Resolution(customer_id=found)


@router.post("/lookup", response_model_exclude_unset=True)
def look_up(dedup: Dedup, who: Who, body: bodies.PersonDetails) -> replies.Lookup:
    """Is this a returning customer? The person's details are not stored."""
    found = dedup.look_up(Person("asked", **dict(body)))
    if found.customer_id is not None:
        dedup.privacy.record("lookup", f"customer {found.customer_id}", operator=who.name)
    reply = replies.Lookup(customer_id=found.customer_id, verdict=found.verdict)
    if who.is_operator:
        reply.rule, reply.orders = found.rule, found.orders
    return reply


def _reply_to(receipt: Receipt) -> replies.Receipt:
    people = [
        replies.Placement(
            order_person_id=seat,
            customer_id=receipt.customer_ids.get(seat),
            skip_reason=receipt.skip_reasons.get(seat),
        )
        for seat in sorted(receipt.customer_ids.keys() | receipt.skip_reasons.keys())
    ]
    return replies.Receipt(
        order_id=receipt.order_id, state=receipt.state, error=receipt.error, people=people
    )
