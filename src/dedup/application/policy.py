"""The choices that the use cases leave to the company."""

from datetime import timedelta
from typing import Final, Literal

import attrs
from attrs.validators import ge, le, optional

from dedup.domain.sections import MAY_BE_INFINITE, checked

LONGEST_YEARS: Final = 200


@attrs.frozen(field_transformer=checked)
class RetryPolicy:
    attempts: int = attrs.field(default=5, validator=ge(1))
    first_delay_seconds: float = attrs.field(default=0.5, validator=ge(0))
    longest_delay_seconds: float = attrs.field(
        default=300.0, validator=ge(0), metadata=MAY_BE_INFINITE
    )

    def delay_after(self, attempts: int) -> timedelta | None:
        """Say how long to wait after this many failures, or None when it is time to give up."""
        if attempts >= self.attempts:
            return None
        doubled = self.first_delay_seconds * 2 ** min(attempts - 1, 30)
        return timedelta(seconds=min(doubled, self.longest_delay_seconds))


@attrs.frozen(field_transformer=checked)
class ScanPolicy:
    interval_seconds: float = attrs.field(default=2.0, validator=ge(0.01))
    # Longer than the source's longest transaction.
    overlap_seconds: float = attrs.field(default=300.0, validator=ge(0))
    batch_orders: int = attrs.field(default=500, validator=ge(1))
    # The background reconciliation reads one batch this often.
    reconcile_seconds: float = attrs.field(default=10.0, validator=ge(0), metadata=MAY_BE_INFINITE)
    vanished_orders: Literal["report", "cancel"] = "report"
    unhealthy_after_seconds: float = attrs.field(
        default=120.0, validator=ge(1), metadata=MAY_BE_INFINITE
    )


@attrs.frozen(field_transformer=checked)
class RetentionPolicy:
    # None: the runner erases nobody.
    years: int | None = attrs.field(default=None, validator=optional([ge(1), le(LONGEST_YEARS)]))
    # The column of the orders' data to count from. None: when they were ordered.
    column: str | None = None
    # The runner holds back when a larger share of all people is due at once.
    most_percent: float = attrs.field(default=5.0, validator=[ge(0), le(100)])

    @property
    def columns(self) -> tuple[str, ...]:
        """The order data that it needs to have kept."""
        return (self.column,) if self.column else ()
