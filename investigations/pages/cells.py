"""Draws a page of source rows. A template takes too long over thousands of cells."""

from collections.abc import Sequence
from html import escape

from django.utils.safestring import SafeString, mark_safe

from investigations.tables import Column, RowPage, StoredTable

# A longer text is cut off by its cell, and shown in full on hover, up to a point.
FITS, LONGEST = 40, 1000


def drawn_rows(table: StoredTable, page: RowPage, columns: Sequence[Column]) -> list[tuple[int, SafeString]]:
    """Each row's line, and its cells as HTML. A cell shows the file's text; how that was understood is its title."""
    values = table.take_values(page.rows, [column.name for column in columns])
    cells = [
        [_cell(*pair, column) for pair in zip(page.cells[column.name].to_pylist(), typed.to_pylist(), strict=True)]
        for column, typed in zip(columns, values.columns, strict=True)
    ]
    return [(line, mark_safe("".join(row))) for line, *row in zip(page.lines.tolist(), *cells, strict=True)]


def _cell(text: str | None, value: object, column: Column) -> str:
    shown = escape((text or "").strip()[:LONGEST])
    aligned = ' class="number"' if column.type == "number" else ""
    if not shown or column.type == "text":
        return f'<td title="{shown}">{shown}</td>' if len(shown) > FITS else f"<td>{shown}</td>"
    if value is None:
        return f'<td{aligned} title="Counted as missing"><mark>{shown}</mark></td>'
    meaning = f"{value:.15g}" if column.type == "number" else f"{value:%d %B %Y}".lstrip("0")
    return f'<td{aligned} title="Read as {meaning}">{shown}</td>'
