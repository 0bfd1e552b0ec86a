"""Renders a page in its reader's language."""

from functools import cache
from typing import Annotated, Any, Final
from urllib.parse import parse_qsl, urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from dedup.entrypoints.web.link_text import link_text
from dedup.entrypoints.web.wording import LANGUAGES, Wording, preferred_language

LANGUAGE_COOKIE: Final = "dedup_language"


def url(path: str, /, **query: Any) -> str:
    """`path` with these parameters set; None takes one out."""
    path, _, present = path.partition("?")
    pairs = [(name, value) for name, value in parse_qsl(present) if name not in query]
    pairs += [(name, value) for name, value in query.items() if value is not None]
    text = urlencode(pairs, doseq=True)
    return f"{path}?{text}" if text else path


def address_of(request: Request) -> str:
    """Where to come back to. A form's target is no such place, but may name one."""
    if request.method != "GET":
        return request.query_params.get("back", "/")
    return url(f"{request.scope['path']}?{request.url.query}", notice=None)


def redirect(address: str, /, **query: Any) -> RedirectResponse:
    """Only within the console, since the address may come from a link or a form."""
    own = address[:1] == "/" and address[1:2] not in ("/", "\\") and address.isprintable()
    return RedirectResponse(url(address if own else "/", **query), 303)


_templates = Environment(
    loader=PackageLoader("dedup.entrypoints.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals["url"] = url
_templates.filters["link_text"] = link_text


class Page:
    def __init__(self, request: Request) -> None:
        self._request = request
        language = request.cookies.get(LANGUAGE_COOKIE)
        if language not in LANGUAGES:
            language = request.app.state.dedup.settings.console.language
        language = language or preferred_language(request.headers.get("accept-language", ""))
        self.t = Wording(language, cache(request.app.state.dedup.time_zone))

    def render(
        self, template: str, status: int = 200, /, *, here: str = "", **values: Any
    ) -> HTMLResponse:
        """Fill in a template. The answer to a form names in `here` the page that it stands for."""
        request = self._request
        caller = getattr(request.state, "caller", None)
        html = _templates.get_template(f"{template}.html").render(
            t=self.t,
            template=template,
            who=caller if caller and caller.is_operator else None,
            here=here or address_of(request),
            kept_address=getattr(request.state, "address", ""),
            notice=self.t.get(f"notice.{request.query_params.get('notice')}"),
            **values,
        )
        return HTMLResponse(html, status)


View = Annotated[Page, Depends()]
