"""Who may open each route. A route that is not listed here opens to nobody."""

from typing import Final, Literal, TypeAlias

from starlette.routing import compile_path

Role: TypeAlias = Literal["viewer", "reviewer", "admin", "service", "monitor"]

# The roles that people have. Each may do all that those before it may.
OPERATORS: Final[tuple[Role, ...]] = ("viewer", "reviewer", "admin")
_REVIEWERS: Final[tuple[Role, ...]] = ("reviewer", "admin")

# These need no login.
OPEN: Final = frozenset({"/healthz", "/sign-in", "/language"})

# For each group of roles, the routes that it opens.
_ROUTES: Final[dict[tuple[Role, ...], str]] = {
    OPERATORS: """
        GET / /vanished /search /skipped /person /customers/{id} /order
        GET /returning /returning/download /returning/workbook /quality
        GET /api/status /api/customers/{id} /api/skipped /api/vanished-orders
        GET /api/report /api/report.csv
        POST /search /returning/refresh /quality/refresh /sign-out /api/search /api/find
    """,
    _REVIEWERS: """
        GET /review /review/queue /review/duplicates /review/duplicates/queue /review/sort
        GET /skipped/attach /rules /review/sample
        POST /rules/sample /rules/refresh
        GET /compare /decisions /dead-letters /dead-letters/retrying /dead-letters/discarded
        GET /api/review /api/review/suggestions /api/decisions /api/decisions/log /api/dead-letters
        POST /review /review/undo /review/sort /compare /detach /customers/{id}/confirm
        POST /skipped/attach /skipped/unattach /decisions/{number}/undo
        POST /dead-letters/retry /dead-letters/{id}/retry /dead-letters/{id}/discard
        POST /api/why /api/review/case /api/review/preview /api/customers/{id}/confirm
        POST /api/decisions/same /api/decisions/different /api/decisions/detach
        POST /api/decisions/attach /api/decisions/unattach /api/decisions/sort
        POST /api/decisions/{number}/undo
        POST /api/dead-letters/{id}/retry /api/dead-letters/{id}/discard
    """,
    ("admin",): """
        GET /export /erase /erased /access-log /api/access-log
        POST /rules/preview /rules/policy
        POST /export /erase /api/export /api/export/doubtful /api/erase /api/erase/preview
    """,
    (*OPERATORS, "service"): """
        GET /api/orders /api/resolve /openapi.json
        POST /api/lookup
    """,
    ("admin", "service"): """
        GET /api/changes /api/changes/latest
        POST /api/orders
    """,
    ("admin", "monitor"): "GET /metrics",
}
_PATTERNS: Final = [
    (method, compile_path(path)[0], roles)
    for roles, lines in _ROUTES.items()
    for method, *paths in map(str.split, lines.strip().splitlines())
    for path in paths
]


def roles_for(method: str, path: str) -> tuple[Role, ...]:
    """Return the roles that may make a request. None may if no such route is listed."""
    method = "GET" if method == "HEAD" else method
    listed = (roles for own, route, roles in _PATTERNS if own == method and route.fullmatch(path))
    return next(listed, ())


def methods_at(path: str) -> set[str]:
    """Return the methods that are listed for an address."""
    return {method for method, route, _ in _PATTERNS if route.fullmatch(path)}
