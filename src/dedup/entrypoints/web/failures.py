"""Answers an error with a page for people, or with JSON for programs."""

import logging
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from dedup.domain.errors import BadInput, DedupError, NotFound, Refused
from dedup.domain.phrases import Phrase
from dedup.entrypoints.web.page import Page
from dedup.entrypoints.web.paging import PastTheEnd, back_to_first_page
from dedup.entrypoints.web.wording import Wording

log = logging.getLogger(__name__)

_KINDS = ((BadInput, 422, "bad_input"), (NotFound, 404, "not_found"), (Refused, 409, "refused"))
_BY_STATUS = {404: "not_found", 405: "wrong_method", 413: "too_large"}
_MOST_PROBLEMS = 20


def install(app: FastAPI) -> None:
    app.exception_handler(DedupError)(_own_error)
    app.exception_handler(RequestValidationError)(_invalid_request)
    app.exception_handler(HTTPException)(_http_error)
    app.exception_handler(PastTheEnd)(back_to_first_page)


def is_for_programs(request: Request) -> bool:
    path: str = request.scope["path"]
    return path.startswith("/api/") or path in ("/api", "/openapi.json", "/metrics")


def refusal(
    request: Request,
    status: int,
    kind: str,
    cause: Phrase | None = None,
    *,
    plain: bool = False,
    **more: Any,
) -> Response:
    """Answer with the usual words for this `kind` of failure, or with the error's own `cause`."""
    usual = Wording("en")(f"hint.{kind}")
    if is_for_programs(request):
        code = cause.code if cause else kind
        return JSONResponse({"error": kind, "code": code, "detail": cause or usual, **more}, status)
    if plain:
        return PlainTextResponse(f"{usual}\n", status)
    return Page(request).render("failure", status, kind=kind, cause=cause)


def _own_error(request: Request, error: DedupError) -> Response:
    for kind, status, name in _KINDS:
        if isinstance(error, kind):
            return refusal(request, status, name, error.message)
    log.error("a database is unavailable", extra={"cause": str(error)})
    # The line names the database, which is no business of a service's.
    caller = request.state.caller
    cause = error.message if caller and caller.is_operator else None
    response = refusal(request, 503, "unavailable", cause)
    response.headers["Retry-After"] = "5"
    return response


def _invalid_request(request: Request, error: RequestValidationError) -> Response:
    # Without the values, which would end up in the caller's logs.
    problems = [
        {"at": ".".join(map(str, problem["loc"])), "problem": problem["msg"]}
        for problem in error.errors()[:_MOST_PROBLEMS]
    ]
    return refusal(request, 422, "bad_input", problems=problems)


def _http_error(request: Request, error: HTTPException) -> Response:
    response = refusal(request, error.status_code, _BY_STATUS.get(error.status_code, "bad_input"))
    response.headers.update(error.headers or {})
    return response
