"""What a file cannot say about itself."""

import io
from collections.abc import Mapping
from datetime import UTC, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import attrs

from dedup.domain.codes import Genders, Roles, Statuses, require_one_meaning_each
from dedup.domain.normalisation.amounts import DECIMAL_MARKS
from dedup.domain.normalisation.dates import strptime_format
from dedup.domain.sections import WrongSetting, checked


def _lists(columns: Mapping[str, Any]) -> dict[str, Any]:
    return {field: [it] if isinstance(it, str) else it for field, it in dict(columns).items()}


@attrs.frozen(field_transformer=checked)
class FileOptions:
    """How to read order files. All but `order_columns` are also flags of `dedup import`."""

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
    # The header of a field's column. Phones and e-mails may have several.
    columns: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict, converter=_lists, hash=False)
    # The headers of columns that are neither read nor asked about.
    leave_out: tuple[str, ...] = ()
    # Codes that are read beside the usual words, and before them.
    statuses: Statuses = attrs.field(default=Statuses())
    roles: Roles = attrs.field(default=Roles())
    genders: Genders = attrs.field(default=Genders())
    # Take a file even if its people look wrongly mapped, as with names the wrong way round.
    trust_mapping: bool = False

    def __attrs_post_init__(self) -> None:
        for key in ("statuses", "roles", "genders"):
            require_one_meaning_each(key, getattr(self, key))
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
