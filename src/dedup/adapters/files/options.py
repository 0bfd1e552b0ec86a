"""What a file cannot say about itself."""

import io
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

import attrs

from dedup.domain.normalisation.amounts import DECIMAL_MARKS
from dedup.domain.normalisation.dates import strptime_format
from dedup.domain.sections import WrongSetting, checked


@attrs.frozen(field_transformer=checked)
class FileOptions:
    """How to read order files. Each field but the last is also a flag of `dedup import`."""

    # Any of Python's codecs. A byte-order mark is accepted.
    encoding: str = "utf-8"
    # `DD/MM/YYYY` or `%d/%m/%Y`. None: the file's own dates must settle it.
    date_format: str | None = None
    # `,` or `.`. None: the file's own amounts must settle it.
    decimal_mark: str | None = None
    # None: the workbook's one sheet of orders.
    sheet: str | None = None
    # The zone of times that name none.
    time_zone: str = "UTC"
    # The further columns kept as order data. None: amounts, dates and catalogue data.
    order_columns: tuple[str, ...] | None = None

    def __attrs_post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except (LookupError, ValueError):
            raise self._wrong("encoding", "is unknown. Try utf-8, cp1250 or utf-16.") from None
        if self.date_format and not strptime_format(self.date_format):
            raise self._wrong(
                "date_format", "needs a day, a month and a year, as in DD/MM/YYYY or %d/%m/%Y."
            )
        if self.decimal_mark not in (None, *DECIMAL_MARKS):
            raise self._wrong("decimal_mark", "is unknown. Give , or . instead.")
        try:
            _ = self.zone
        except (LookupError, ValueError, OSError):
            raise self._wrong("time_zone", "is unknown. Try Europe/Warsaw or UTC.") from None

    @property
    def zone(self) -> tzinfo:
        return UTC if self.time_zone.upper() == "UTC" else ZoneInfo(self.time_zone)

    def _wrong(self, option: str, complaint: str) -> WrongSetting:
        """Name the flag as well as the key, since the value may have come from either."""
        flag = f"--{option.replace('_', '-')} {getattr(self, option)[:20]}"
        return WrongSetting(option, f"({flag}) {complaint}")
