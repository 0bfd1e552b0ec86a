"""What a file cannot say about itself."""

import attrs

from dedup.domain.sections import checked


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
    # The further columns kept as order data. None: all that don't look personal and are the
    # same on all rows of an order.
    order_columns: tuple[str, ...] | None = None
