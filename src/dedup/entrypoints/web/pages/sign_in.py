"""What a browser remembers: who signed in, and their language."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from dedup.application.review.operators import require_operator
from dedup.domain.errors import BadInput
from dedup.entrypoints.web.callers import Dedup
from dedup.entrypoints.web.guesses import TooSoon
from dedup.entrypoints.web.logins import SESSION_COOKIE, Logins, clean_name
from dedup.entrypoints.web.page import LANGUAGE_COOKIE, View, redirect

router = APIRouter()

Text = Annotated[str, Form()]
_A_YEAR = 365 * 24 * 3600


@router.get("/sign-in")
def form(request: Request, view: View, back: str = "/") -> Response:
    if not request.app.state.logins.offers_sign_in:
        return redirect(back)
    return view.render("sign_in", back=back, name="", problem=None, seconds=0)


@router.post("/sign-in")
def sign_in(
    request: Request, view: View, dedup: Dedup, name: Text = "", token: Text = "", back: Text = "/"
) -> Response:
    logins: Logins = request.app.state.logins
    name = clean_name(name)
    try:
        session = logins.sign_in(request, name, token.strip())
    except TooSoon as wait:
        refused = view.render(
            "sign_in", 429, back=back, name=name, problem="too_soon", seconds=wait.seconds
        )
        refused.headers["Retry-After"] = str(wait.seconds)
        return refused
    if not (name and session):
        problem = "wrong_token" if name else "no_name"
        return view.render("sign_in", 401, back=back, name=name, problem=problem, seconds=0)
    try:
        require_operator(name)
    except BadInput:
        return view.render("sign_in", 422, back=back, name=name, problem="taken_name", seconds=0)
    logins.sign_out(request)
    dedup.privacy.record("sign_in", "", operator=name)
    response = redirect(back)
    # Behind a proxy that ends TLS, only the form's origin tells that the browser uses it.
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(SESSION_COOKIE, session, httponly=True, samesite="lax", secure=secure)
    return response


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    request.app.state.logins.sign_out(request)
    response = redirect("/sign-in")
    response.delete_cookie(SESSION_COOKIE)
    return response


@router.get("/language")
def language(to: Literal["pl", "en"], back: str = "/") -> Response:
    response = redirect(back)
    response.set_cookie(LANGUAGE_COOKIE, to, max_age=_A_YEAR, httponly=True, samesite="lax")
    return response
