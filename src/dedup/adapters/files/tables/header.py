"""Finds a table's header, and decides which column is which field."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TypeAlias

import attrs

from dedup.adapters.files import limits
from dedup.adapters.files.cells import keyword, written
from dedup.adapters.files.words import MAPPED, NAMED, USUAL, HeaderMatch, claim_of
from dedup.domain.errors import BadInput

# How far down a title and export details may push the header.
SEARCHED_ROWS = 50
# A person may have several of these, so every such column is read.
_REPEATABLE = ("email", "phone")


@attrs.frozen
class Header:
    row: int
    cells: Sequence[str]
    # Positions by dedup's name for the column, and by the file's own name for all others.
    known: dict[str, int] = attrs.field(factory=dict)
    further: dict[str, int] = attrs.field(factory=dict)
    # A field's second and later columns.
    more: dict[str, list[int]] = attrs.field(factory=dict)
    # Why a column is neither, by its position.
    left_out: dict[int, str] = attrs.field(factory=dict)

    def name_of(self, field: str) -> str:
        """Return what the file calls a field."""
        return (field in self.known and written(self.cells[self.known[field]])) or field


# Names the required columns that a table with this header may do without.
Excused: TypeAlias = Callable[[Header], Collection[str]]


@attrs.frozen
class Naming:
    """The fields that a table needs, and what its user says about its headers."""

    required: Collection[str]
    _columns: Mapping[str, Sequence[str]]
    _leave_out: Collection[str]
    _excused: Excused

    def most_found(self, top: Sequence[Sequence[str]]) -> int:
        """How many of the required columns the likeliest header among these rows has."""
        return max(map(self._found, top), default=0)

    def find_header(self, top: Sequence[Sequence[str]]) -> Header:
        names = ", ".join(self.required)
        if not any(cell.strip() for row in top for cell in row):
            raise BadInput(f"it is empty. It needs a header with {names}.")
        if not self.most_found(top):
            raise BadInput(
                f"none of its first {SEARCHED_ROWS} rows is a header with {names}. Name its "
                "columns with --column FIELD=HEADER; or add a header, with commas, semicolons or "
                "tabs between the names; or check --encoding."
            )
        row, cells = max(enumerate(top, 1), key=lambda numbered: self._found(numbered[1]))
        if len(cells) > limits.MAX_COLUMNS:
            raise BadInput(f"row {row} has over {limits.MAX_COLUMNS} columns. Remove unused ones.")
        header = self._name_columns(Header(row, cells))
        there = {*header.known, *self._excused(header)}
        if missing := [name for name in self.required if name not in there]:
            raise BadInput(lacking(header, missing))
        return header

    def _found(self, row: Sequence[str]) -> int:
        claims = self._claims(row[: limits.MAX_COLUMNS])
        return len({claim.field for claim in claims.values()}.intersection(self.required))

    def _claims(self, cells: Sequence[str]) -> dict[int, HeaderMatch]:
        claims = {at: claim for at, cell in enumerate(cells) if (claim := claim_of(cell))}
        for field, headers in self._columns.items():
            for name in headers:
                claims |= dict.fromkeys(_positions(name, cells), HeaderMatch(MAPPED, field))
        return claims

    def _name_columns(self, header: Header) -> Header:
        cells = header.cells
        for name in self._leave_out:
            header.left_out.update(dict.fromkeys(_positions(name, cells), "as asked"))
        claimants = defaultdict(list)
        for at, (rank, field) in self._claims(cells).items():
            if at not in header.left_out:
                claimants[field].append((rank, at))
        self._require_mapped(header, claimants)
        for field, ranked in claimants.items():
            (rank, first), *others = sorted(ranked)
            header.known[field] = first
            if field in _REPEATABLE:
                header.more[field] = [at for _, at in others]
            elif others and others[0][0] == rank <= USUAL:
                raise BadInput(
                    f"in row {header.row}, columns {first + 1} and {others[0][1] + 1} both mean "
                    f'{field}. Choose one with --column "{field}=HEADER", or rename the other.'
                )
        taken = {*header.left_out, *header.known.values()}.union(*header.more.values())
        for at, cell in enumerate(cells):
            name = written(cell) or ""
            if at not in taken and (not name or header.further.setdefault(name, at) != at):
                header.left_out[at] = "an earlier column has its name" if name else "no header"
        return header

    def _require_mapped(
        self, header: Header, claimants: Mapping[str, Sequence[tuple[int, int]]]
    ) -> None:
        """Refuse a mistyped header. A file that uses the field's own name needs no mapping."""
        for field, headers in self._columns.items():
            if any(rank == NAMED for rank, _ in claimants.get(field, ())):
                continue
            for name in headers:
                if not _positions(name, header.cells):
                    raise BadInput(
                        f'the header in row {header.row} has no column "{name}" to read as '
                        f"{field}. Correct --column or [files.columns]."
                    )


def _positions(name: str, cells: Sequence[str]) -> list[int]:
    """Find a header as it is written, or else whatever its case, accents and punctuation."""
    key = keyword(name)
    return [at for at, cell in enumerate(cells) if written(cell) == written(name)] or [
        at for at, cell in enumerate(cells) if key and keyword(cell) == key
    ]


def lacking(header: Header, names: Sequence[str]) -> str:
    """Say that required columns are missing."""
    return (
        f"the header in row {header.row} has no column {', '.join(names)}. "
        f'Add it, or name the column that holds it, as in --column "{names[0]}=HEADER".'
    )
