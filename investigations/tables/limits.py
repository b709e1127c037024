"""The largest files that are read, and the error that a refusal raises."""

# Each is far above what newsrooms bring: a state's voter roll is 20 million rows, a wide census table 1,000 columns.
MAX_ROWS = 50_000_000
MAX_COLUMNS = 5_000
MAX_FILE_BYTES = 4 * 2**30
MAX_UNZIPPED_BYTES = 4 * 2**30
MAX_CELL_BYTES = 2**20
MAX_ROW_BYTES = 4 * 2**20
# Blank cells cost memory but next to nothing in a file, so a small file could otherwise ask for any amount.
MAX_CELLS = 2_000_000_000
MAX_SHEET_CELLS = 100_000_000

EXCEL_ROWS = 1_048_576
OLD_EXCEL_ROWS = 65_536


class TableError(ValueError):
    """A file cannot be read or written. The text is meant for the user."""


def check_shape(rows: int, columns: int) -> None:
    """Refuses a table that is past a limit."""
    if rows > MAX_ROWS:
        raise TableError(f"It has more than {MAX_ROWS:,} rows, which is the limit. Split it into smaller files.")
    if columns > MAX_COLUMNS:
        raise TableError(
            f"It has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Remove some, or check the separator."
        )
    if rows * columns > MAX_CELLS:
        raise TableError(f"It has more than {MAX_CELLS:,} cells, which is the limit. Split it into smaller files.")


def size_in_words(size: int) -> str:
    return f"{size / 2**30:.3g} GB" if size >= 2**30 else f"{size / 2**20:.3g} MB"
