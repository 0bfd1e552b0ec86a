"""The report's routes: the whole of it as JSON, and one table of it as CSV."""

import codecs
from datetime import date, datetime
from io import BytesIO
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from dedup.adapters.files.export.writer import write_table
from dedup.application.ports.reporting import AudienceName
from dedup.entrypoints.plain_data import plain
from dedup.entrypoints.report_table import report_table
from dedup.entrypoints.web.recent import Reports

router = APIRouter(prefix="/api", tags=["operators"])

By = Annotated[str, Query(max_length=1000, description="`source`, or a column of order data.")]
Refresh = Annotated[bool, Query(description="Read analytics again, even if a report is kept.")]


class Customers(BaseModel):
    customers: int
    returning_customers: int


class Cohort(Customers):
    year: int


class Year(Cohort):
    orders: int
    new_customers: int


class Revenue(BaseModel):
    currency: str | None
    total: str
    from_returning_customers: str = Field(description="Their first orders are included.")
    from_repeat_orders: str
    returning_share: float | None
    without_customer: str


class TimeToSecondOrder(BaseModel):
    customers: int
    median_days: float | None
    mean_days: float | None
    within_a_year: int


class Orders(Customers):
    orders: int
    orders_without_customer: int
    repeat_orders: int
    revenue: list[Revenue]


class Segment(Orders):
    value: str | None
    new_customers: int


class Audience(Orders):
    returning_share: float | None
    orders_without_date: int = Field(description="Only those that have a customer.")
    by_year: list[Year]
    by_cohort: list[Cohort]
    time_to_second_order: TimeToSecondOrder
    breakdown: list[Segment]
    orders_without_amount: int
    refunds: int = Field(description="Negative orders. They only lower the revenue.")


class Report(Audience):
    """Its own figures count those who order."""

    passengers: Audience
    travellers: Audience = Field(description="Everyone on an order, in any role.")
    households: Audience
    counted_from: date | None = Field(description="Earlier orders are left out, after an expiry.")
    missing: list[str] = Field(description="What analytics lacks, and since when.")
    by: str | None
    breakdowns: list[str] = Field(description="What `by` may be, from a sample of the orders.")
    time_zone: str
    as_of: datetime | None = Field(description="When analytics was read.")


@router.get("/report", response_model=Report)
def report(reports: Reports, by: By = "", refresh: Refresh = False) -> Any:
    """Returning customers. A report that was slow to compute is kept for up to ten minutes."""
    if refresh:
        reports.refresh()
    return plain(reports.get(by or None).report)


@router.get(
    "/report.csv",
    response_class=Response,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def report_csv(
    reports: Reports, by: By = "", audience: AudienceName = "orderers", refresh: Refresh = False
) -> Response:
    """One audience's breakdown, or its years."""
    if refresh:
        reports.refresh()
    found = reports.get(by or None).report
    content = BytesIO()
    # Without the mark, Excel does not take the file for UTF-8.
    content.write(codecs.BOM_UTF8)
    write_table(*report_table(found.audiences()[audience], by), content, "csv")
    day = f"-{found.as_of:%Y-%m-%d}" if found.as_of else ""
    headers = {"Content-Disposition": f'attachment; filename="report-{audience}{day}.csv"'}
    return Response(content.getvalue(), media_type="text/csv", headers=headers)
