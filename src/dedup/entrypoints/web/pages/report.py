"""The report on returning customers."""

from collections.abc import Iterator
from io import BytesIO
from urllib.parse import quote
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Response

from dedup.adapters.files.export.writer import write_table
from dedup.application.ports.reporting import AudienceName, ReturningReport
from dedup.domain.errors import BadInput
from dedup.entrypoints.report_table import report_table
from dedup.entrypoints.web.api.report import By, report_csv
from dedup.entrypoints.web.charts import year_columns
from dedup.entrypoints.web.page import View, redirect
from dedup.entrypoints.web.recent import Reports
from dedup.entrypoints.web.wording import Wording

router = APIRouter(prefix="/returning")

_MOST_SEGMENTS = 50
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@router.get("")
def returning(view: View, reports: Reports, of: AudienceName = "orderers", by: By = "") -> Response:
    refusal = None
    try:
        report, age = reports.get(by or None)
    except BadInput as error:
        if error.message.code == "report_needs_analytics":
            return view.render("returning", report=None)
        refusal = error.message
        report, age = reports.get()
    audience = report.audiences()[of]
    return view.render(
        "returning",
        422 if refusal else 200,
        report=report,
        of=of,
        audience=audience,
        age=age,
        as_of=report.as_of and report.as_of.astimezone(ZoneInfo(report.time_zone)),
        columns=year_columns(audience.by_year),
        segments=audience.breakdown[:_MOST_SEGMENTS],
        other_segments=audience.breakdown[_MOST_SEGMENTS:],
        typed=by if refusal else "",
        refusal=refusal,
    )


@router.post("/refresh")
def refresh(reports: Reports, of: AudienceName = "orderers", by: By = "") -> Response:
    reports.refresh()
    return redirect("/returning", of=of, by=by or None)


@router.get("/download")
def download(reports: Reports, of: AudienceName = "orderers", by: By = "") -> Response:
    """Give the API's CSV at a page's address, so that a failure is answered with a page."""
    return report_csv(reports, by, of)


@router.get("/workbook")
def workbook(view: View, reports: Reports, of: AudienceName = "orderers", by: By = "") -> Response:
    """Give the same table for people: with real numbers, and headers in their language."""
    report, t = reports.get(by or None).report, view.t

    def worded(name: str) -> str:
        figure, _, currency = name.partition(" ")
        if (figure, of) == ("customers", "households"):
            return t("returning.households")
        return f"{t.get(f'column.{figure}', figure)} {currency}".strip()

    (first, *columns), rows = report_table(report.audiences()[of], by)
    rows = rows if by else [(t.get(f"column.{year}") or year, *rest) for year, *rest in rows]
    rows = [*rows, (), *((note,) for note in _notes(report, t))]
    content = BytesIO()
    write_table([by or worded(first), *map(worded, columns)], rows, content, "xlsx")
    about = (t("returning.file"), t(f"returning.{of}"), by, f"{report.as_of:%Y-%m-%d}")
    name = quote(", ".join(filter(None, about)), safe="")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}.xlsx"}
    return Response(content.getvalue(), media_type=_XLSX, headers=headers)


def _notes(report: ReturningReport, t: Wording) -> Iterator[str]:
    """Yield what the page says above its figures, since the file is passed on without it."""
    if report.as_of:
        as_of = report.as_of.astimezone(ZoneInfo(report.time_zone))
        yield t("returning.as_of", time=f"{as_of:%Y-%m-%d %H:%M:%S}", zone=report.time_zone)
    yield from (t.message(gap) or gap for gap in report.missing)
    if report.counted_from:
        yield t("returning.counted_from", day=report.counted_from)
    if report.orders_without_amount:
        yield t("returning.without_amount", number=t.number(report.orders_without_amount))
    if report.refunds:
        yield t("returning.refunds", number=t.number(report.refunds))
