"""Reads what an order's rows say about the order itself."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from functools import lru_cache, partial
from typing import NamedTuple

from dedup.adapters.files import cells
from dedup.adapters.files.cells import Number
from dedup.adapters.files.orders.codes import FileCodes, says_cancelled
from dedup.adapters.files.orders.faults import fault_at
from dedup.adapters.files.tables.header import Header
from dedup.adapters.files.words import hint_in
from dedup.domain.errors import BadInput
from dedup.domain.model.orders import CANCELLED
from dedup.domain.normalisation.amounts import Amounts, currency_code, is_usual_currency
from dedup.domain.normalisation.dates import Dates
from dedup.domain.normalisation.misreadings import Ambiguous, Unreadable
from dedup.domain.phrases import phrase

_NUMBER_CELLS = Amounts(decimal_mark=".")
_OF_ONE_PERSON = {
    "status": ' If it is each person\'s own, give --column "person_status=HEADER".',
    "total_amount": ' If it is each person\'s share, give --column "person_amount=HEADER".',
}


class Facts(NamedTuple):
    """An order's own columns. None is an empty cell, or the unreadable one that `fault` names."""

    status: str | None
    modified_at: datetime | None
    ordered_at: datetime | None
    total_amount: Decimal | None
    currency: str | None
    fault: str | None


class Share(NamedTuple):
    """What a row says about its own person's part in the order."""

    status: str | None
    amount: Decimal | None


class OrderCells:
    def __init__(self, header: Header, codes: FileCodes, dates: Dates, amounts: Amounts) -> None:
        self._header = header
        self._dates = dates
        self._amounts = amounts
        self._status = lru_cache(100)(partial(_status, codes))
        # As in `Kwota (EUR)`.
        unit = hint_in(header.name_of("total_amount"))
        self._unit = unit if is_usual_currency(unit) else ""
        self._currency = lru_cache(100)(_currency)

    def read(self, typed: Sequence[str], row: int) -> tuple[Facts, Share]:
        status = modified_at = ordered_at = amount = currency = fault = own_status = share = None
        try:
            # First, so that even an unreadable order is known to be older or newer.
            column = "modified_at"
            modified_at = self._moment(typed[1])
            column = "ordered_at"
            ordered_at = modified_at if typed[2] == typed[1] else self._moment(typed[2])
            column = "status"
            status = self._status(typed[0])
            column = "cancelled"
            status = CANCELLED if typed[5] and _is_cancelled(typed[5]) else status
            column = "person_status"
            own_status = self._status(typed[6])
            column = "total_amount"
            amount, currency = self._money(typed[3], self._currency(typed[4] or self._unit))
            column = "person_amount"
            if typed[7]:
                share, currency = self._money(typed[7], currency)
        except Ambiguous as error:
            raise BadInput(f"row {row}, {self._header.name_of(column)}: {error}") from None
        except Unreadable as error:
            fault = fault_at(row, self._header.name_of(column), error.args[0])
        facts = Facts(status, modified_at, ordered_at, amount, currency, fault)
        return facts, Share(own_status, share)

    def _moment(self, cell: str) -> datetime | None:
        text = cells.filled(cell)
        return self._dates.moment(text) if text else None

    def _money(self, cell: str, currency: str | None) -> tuple[Decimal | None, str | None]:
        if isinstance(cell, Number):
            return _NUMBER_CELLS.read(cell, currency)
        text = cells.filled(cell)
        return self._amounts.read(text, currency) if text else (None, currency)


def agreed(order_id: str, said: Sequence[tuple[int, Facts]]) -> Facts:
    """Join what several rows say. A row may leave a cell empty, but not contradict another."""
    values: list[object] = []
    for position, column in enumerate(Facts._fields):
        filled = [(row, facts[position]) for row, facts in said if facts[position] is not None]
        for row, value in filled:
            if value != filled[0][1] and column != "fault":
                raise BadInput(
                    f"rows {filled[0][0]} and {row} give order {order_id[:100]!r} a different "
                    f"{column}. Make them agree, or import each version from its own file."
                    + _OF_ONE_PERSON.get(column, "")
                )
        values.append(filled[0][1] if filled else None)
    return Facts._make(values)


def _status(codes: FileCodes, cell: str) -> str | None:
    word = cells.filled(cell)
    status = codes.status(word) if word else None
    if word and not status:
        raise Unreadable(
            phrase(
                "unknown_status_word",
                "the word is unknown. Write sold, cancelled or in_progress, or use --status.",
            )
        )
    return status


def _is_cancelled(cell: str) -> bool:
    answer = says_cancelled(cell)
    if answer is None:
        raise Unreadable(phrase("unknown_answer", "the word is unknown. Write yes, no or a date."))
    return answer


def _currency(cell: str) -> str | None:
    word = cells.text(str(cell))
    return word and currency_code(word)
