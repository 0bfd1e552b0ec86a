"""Puts the pages, the API and the gate together."""

from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Response
from fastapi.responses import PlainTextResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from dedup.entrypoints.library.deduplicator import Deduplicator
from dedup.entrypoints.runner.runner import Runner
from dedup.entrypoints.web import failures
from dedup.entrypoints.web.api import changes, operators, services
from dedup.entrypoints.web.api import privacy as privacy_api
from dedup.entrypoints.web.api import report as report_api
from dedup.entrypoints.web.api import review as review_api
from dedup.entrypoints.web.api import search as search_api
from dedup.entrypoints.web.api.replies import Failure
from dedup.entrypoints.web.gate import Gate
from dedup.entrypoints.web.lanes import keep_to_lane
from dedup.entrypoints.web.logins import Logins
from dedup.entrypoints.web.pages import (
    attaching,
    compare,
    customers,
    decisions,
    duplicates,
    orders,
    overview,
    privacy,
    quality,
    queues,
    report,
    review,
    rules,
    search,
    sign_in,
    sorting,
)
from dedup.entrypoints.web.recent import Recent


def create_app(
    dedup: Deduplicator, runner: Runner, *, host: str = "localhost", local_user: str = "local"
) -> FastAPI:
    """The caller runs `runner`. With no login configured, `local_user` goes on record."""
    console = dedup.settings.console
    app = FastAPI(
        title="dedup",
        summary="Works out which people on orders are the same customer.",
        version=version("dedup"),
        # Both pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        # It would hand query strings and refused values to any OpenTelemetry agent.
        telemetry={"tracing": False, "logs": False, "metrics": False},
        dependencies=[Depends(keep_to_lane)],
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.dedup, app.state.logins = dedup, Logins(console, local_user)
    app.state.reports = Recent(dedup.report)
    app.state.rules = Recent(lambda by: dedup.review.stats())
    app.state.quality = Recent(lambda by: dedup.profile())
    for pages in (
        overview,
        report,
        review,
        rules,
        duplicates,
        sorting,
        attaching,
        compare,
        decisions,
        customers,
        search,
        orders,
        privacy,
        quality,
        queues,
        sign_in,
    ):
        app.include_router(pages.router, include_in_schema=False)
    for api in (services, changes, operators, search_api, review_api, privacy_api, report_api):
        app.include_router(
            api.router,
            # Only describes the token; the gate checks it.
            dependencies=[Depends(HTTPBearer(auto_error=False))],
            responses={"4XX": {"model": Failure}, 503: {"model": Failure}},
        )
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))

    @app.api_route("/healthz", methods=["GET", "HEAD"], include_in_schema=False)
    async def health() -> Response:
        if runner.healthy():
            return PlainTextResponse("ok\n")
        return PlainTextResponse("The last good poll is too old.\n", 503)

    @app.get("/metrics", include_in_schema=False)
    def metrics() -> Response:
        return Response(generate_latest(runner.registry), media_type=CONTENT_TYPE_LATEST)

    failures.install(app)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=console.max_request_bytes)
    app.add_middleware(Gate, console=console, logins=app.state.logins, host=host)
    return app
