"""`leadline read`: prints a file's table as it is understood."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from leadline.terminal import progress_bar

if TYPE_CHECKING:
    from investigations.tables import Receipt, Table

BATCH_ROWS = 20_000
# Every whole number up to this is exact as a float.
EXACT_FLOAT = 2**53


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--sheet", help="The sheet of a workbook, or the file inside a zip.")
@click.option("--header-row", type=click.IntRange(0), help="The line that names the columns; 0 if none does.")
@click.option("--separator", help="One character, or comma, semicolon, tab or pipe.")
@click.option("--encoding", help="Such as utf-8, cp1252, cp1251 or shift_jis.")
@click.option("--quotes/--no-quotes", default=True, help="With --no-quotes, a double quote is a plain character.")
@click.option(
    "--type",
    "types",
    multiple=True,
    metavar="COLUMN=TYPE",
    help="text, number, decimal_point, decimal_comma, date, month_first, day_first or year_first. Can be repeated.",
)
@click.option("--keep-line", "keep_lines", type=int, multiple=True, help="Keep a row that was set aside.")
@click.option("--skip-line", "skip_lines", type=int, multiple=True, help="Set aside a row that was kept.")
@click.option("--profile", is_flag=True, help="Print a JSON object for each column, in place of the rows.")
def command(file: Path, types: tuple[str, ...], profile: bool, **corrections: Any) -> None:
    """Print FILE as it is understood: a JSON object for each row, and the receipt on stderr."""
    from dataclasses import asdict

    from investigations.tables import ReadOptions, TableError, read_table

    if any("=" not in choice for choice in types):
        raise click.BadParameter("Write it as COLUMN=TYPE, such as sold=day_first.", param_hint="--type")
    try:
        with progress_bar("Reading the file") as progress:
            options = ReadOptions(types=dict(choice.rsplit("=", 1) for choice in types), **corrections)
            table = read_table(file, options, progress=progress)
    except TableError as error:
        raise click.ClickException(str(error)) from None
    if profile:
        described = zip(table.columns, table.profile, strict=True)
        _print([asdict(column) | asdict(summary) for column, summary in described])
    else:
        # Rows that go to a terminal or down a pipe may reach the screen, and a bar would be drawn over them.
        with progress_bar("Printing the rows", hidden=sys.stdout.isatty() or not sys.stdout.seekable()) as progress:
            for number, rows in enumerate(_rows(table)):
                progress(number * BATCH_ROWS / len(table), "Printing the rows")
                _print(rows)
    click.echo("\n".join(_receipt_lines(table.receipt)), err=True)


def _print(objects: list[dict[str, Any]]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    click.echo("".join(encode(item) + "\n" for item in objects).encode(), nl=False)


def _rows(table: Table) -> Iterator[list[dict[str, Any]]]:
    names = table.names
    values = [table.values(name) for name in names]
    for start in range(0, len(table), BATCH_ROWS):
        cells = []
        for column, view in zip(table.columns, values, strict=True):
            part = view.slice(start, BATCH_ROWS)
            if column.type == "number":
                cells.append(
                    [
                        int(n) if n is not None and n.is_integer() and abs(n) < EXACT_FLOAT else n
                        for n in part.to_pylist()
                    ]
                )
            else:
                cells.append(part.cast("string").to_pylist())
        yield [dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True)]


def _receipt_lines(receipt: Receipt) -> Iterator[str]:
    def where(lines: tuple[int, ...], count: int) -> str:
        more = ", …" if count > len(lines) else ""
        return f" (line{'s' if count > 1 else ''} {', '.join(map(str, lines))}{more})" if lines else ""

    origin = receipt.origin
    yield f"{receipt.name}: {receipt.summary}"
    opened = {"sheet": origin.sheet, "separator": origin.separator, "encoding": origin.encoding}
    yield "  " + ", ".join(
        [f"Format {origin.format}", *(f"{what} {value!r}" for what, value in opened.items() if value)]
    )
    for group in receipt.set_aside:
        yield f"  Set aside: {group.phrase}{where(group.lines, group.count)}"
    for column in receipt.columns:
        yield f"  {column.name}: {column.type}" + (
            f" ({column.role.replace('_', ' ')})" if column.role != column.type else ""
        )
    for remark in receipt.remarks:
        yield f"{remark.level.capitalize()}: {remark.message}{where(remark.lines, remark.count)}"
    for question in receipt.questions:
        answers = " or ".join(f'--type "{question.column}={choice}"' for choice in question.choices)
        yield f"Question: {question.message} It stays text until you answer with {answers}."
