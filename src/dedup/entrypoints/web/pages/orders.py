"""An order's page."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from dedup.domain.errors import NotFound
from dedup.domain.phrases import phrase
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.disclosures import record_people_on_orders
from dedup.entrypoints.web.page import View
from dedup.entrypoints.web.paging import Paged, PageNumber

router = APIRouter()


@router.get("/order")
def order(
    view: View,
    dedup: Dedup,
    who: Who,
    order_id: Annotated[str, Query(alias="id")],
    page: PageNumber = 1,
) -> Response:
    """Show what is stored of an order, and whether a newer version waits or has failed."""
    stored = dedup.orders([order_id]).get(order_id)
    (receipt,) = dedup.receipts([order_id])
    if stored is None and receipt.state == "processed":
        raise NotFound(phrase("no_order", "There is no order {order_id}.", order_id=order_id))
    people = Paged.of(stored.people if stored else (), page)
    record_people_on_orders(dedup, who, "view", people.rows)
    return view.render("order", order=stored, receipt=receipt, people=people)
