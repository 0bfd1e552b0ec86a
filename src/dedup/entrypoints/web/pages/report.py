"""The report on returning customers."""

from zoneinfo import ZoneInfo

from fastapi import APIRouter, Response

from dedup.application.ports.reporting import AudienceName
from dedup.domain.errors import BadInput
from dedup.entrypoints.web.api.report import By, report_csv
from dedup.entrypoints.web.charts import year_columns
from dedup.entrypoints.web.page import View, redirect
from dedup.entrypoints.web.recent import Reports

router = APIRouter(prefix="/returning")

_MOST_SEGMENTS = 50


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
