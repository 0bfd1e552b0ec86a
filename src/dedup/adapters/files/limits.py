"""How much one file may hold."""

from dedup.domain.errors import BadInput

# Ten million rows of CSV are 1.8 GB with one further column.
MAX_BYTES = 5_000_000_000
MAX_ROWS = 20_000_000
# Excel's own limit.
MAX_SHEET_ROWS = 1_048_576
MAX_LINE = 50_000_000
MAX_COLUMNS = 1_000
# Real exports pack 5 to 30 times. Small files may pack as well as they like.
MAX_EXPANSION = 200
ALWAYS_UNPACKED = 100_000_000


def check_size(packed: int, unpacked: int) -> None:
    if unpacked > MAX_BYTES:
        raise BadInput(f"it holds over {MAX_BYTES / 1e9:g} GB. Split it between orders.")
    if unpacked > max(ALWAYS_UNPACKED, packed * MAX_EXPANSION):
        raise BadInput(
            f"it unpacks to over {MAX_EXPANSION} times its size, which no real export does. "
            "If it is one, import it as plain CSV."
        )


def check_sheet_row(number: int) -> None:
    if number > MAX_SHEET_ROWS:
        raise BadInput(
            f"a sheet has over {MAX_SHEET_ROWS:,} rows, counting empty ones, which is more than "
            "Excel can hold. Remove the empty rows, or import it as CSV."
        )
