"""What did not get through: the dead letters."""

from fastapi import APIRouter, Response

from dedup.domain.errors import NotFound
from dedup.entrypoints.web.callers import Dedup, Who
from dedup.entrypoints.web.page import View, redirect
from dedup.entrypoints.web.paging import Paged, PageNumber

router = APIRouter()


@router.get("/dead-letters")
def dead_letters(view: View, dedup: Dedup, page: PageNumber = 1) -> Response:
    paged, retrying = Paged.read(dedup.dead_letters.list, page), dedup.dead_letters.retrying(0, 1)
    return view.render("dead_letters", paged=paged, retrying=retrying)


@router.post("/dead-letters/retry")
def retry_all(dedup: Dedup) -> Response:
    if dedup.dead_letters.retry():
        return redirect("/dead-letters", notice="retried")
    return redirect(
        "/dead-letters", notice="not_kept" if dedup.dead_letters.list(0, 1) else "cleared"
    )


@router.post("/dead-letters/{letter}/retry")
def retry(dedup: Dedup, letter: int) -> Response:
    try:
        queued = dedup.dead_letters.retry([letter])
    except NotFound:
        return redirect("/dead-letters", notice="cleared")
    return redirect("/dead-letters", notice="retried" if queued else "not_kept")


@router.post("/dead-letters/{letter}/discard")
def discard(dedup: Dedup, who: Who, letter: int) -> Response:
    try:
        dedup.dead_letters.discard([letter])
    except NotFound:
        return redirect("/dead-letters", notice="cleared")
    dedup.privacy.record("discard", f"dead letter {letter}", operator=who.name)
    return redirect("/dead-letters", notice="discarded")
