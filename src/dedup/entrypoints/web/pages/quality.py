"""How good each source's data is."""

from fastapi import APIRouter, Request, Response

from dedup.entrypoints.web.page import View, redirect

router = APIRouter(prefix="/quality")


@router.get("")
def quality(view: View, request: Request) -> Response:
    fields, age = request.app.state.quality.get()
    return view.render("quality", fields=fields, age=age)


@router.post("/refresh")
def refresh(request: Request) -> Response:
    request.app.state.quality.refresh()
    return redirect("/quality")
