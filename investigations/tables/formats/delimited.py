"""Reads CSV, TSV and pipe text, a block of whole rows at a time."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from investigations.tables import limits
from investigations.tables.arrays import Integers, blank_to_null, in_threads
from investigations.tables.formats.grid import Grid, check_cell_sizes, nul_findings
from investigations.tables.formats.quoting import BrokenQuote, quote_edges
from investigations.tables.formats.text import Text
from investigations.tables.guard import unguard
from investigations.tables.limits import TableError, check_shape, size_in_words
from investigations.tables.options import SEPARATORS, Progress, ReadOptions
from investigations.tables.receipt import Finding, Origin, counted

# The separator is looked for in a sample that reaches past any title lines.
SAMPLE_LINES = 60
SAMPLE_BYTES = 100_000
# Filling short rows out to the longest one may not make a block more than this many times larger than a full block.
MAX_PADDING = 16
SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
QUOTED_CELL = re.compile(rb'(?<![^,;\t|\r\n])"(?:[^"]++|"")*+(?:"(?![^,;\t|\r\n])|\Z)')
LINE_FEED, RETURN = b"\n\r"


@dataclass(frozen=True)
class Block:
    data: bytes
    ends: Integers  # where each row's line break starts
    lines: Integers
    edges: Integers  # where quoting starts and stops, by turns
    mended: Integers  # lines whose quotes were mended
    swallowing: Integers  # lines of rows that hold other rows inside a quoted cell


def read_delimited(text: Text, options: ReadOptions, progress: Progress) -> Grid:
    pieces = text.pieces()
    first = next(pieces, b"")
    declared = SEPARATOR_LINE.match(first)
    sample = _sample(first[declared.end() if declared else 0 :])
    separator = options.separator or (declared[1].decode() if declared else _find_separator(sample))
    mark = separator.encode()
    parse = partial(_parse, separator=mark, quotes=options.quotes, guarded=text.marked)
    blocks = _blocks(chain([first], pieces), mark, _usual_width(sample, mark), options.quotes)

    parsed, rows, width = [], 0, 0
    lines, widths, mended, swallowing = [], [], [], []
    for block, columns, block_widths in in_threads(parse, blocks):
        rows, width = rows + len(block.lines), max(width, len(columns))
        check_shape(rows, width)
        parsed.append(columns)
        lines.append(block.lines)
        widths.append(block_widths)
        mended.append(block.mended)
        swallowing.append(block.swallowing)
        progress(text.share_read, f"Read {counted(rows, 'row')}")
    if not rows:
        raise TableError("The file is empty.")
    blanks = pa.nulls(max(map(len, lines)), pa.string())
    return Grid(
        columns=[
            pa.chunked_array([part[index] if index < len(part) else blanks[: len(part[0])] for part in parsed])
            for index in range(width)
        ],
        lines=np.concatenate(lines),
        origin=Origin("text", separator=separator, encoding=text.encoding),
        widths=np.concatenate(widths),
        findings=(*nul_findings(text.nuls), *_quote_findings(np.concatenate(mended), np.concatenate(swallowing))),
    )


def _sample(text: bytes) -> list[bytes]:
    """The first rows, without the text of cells that run over several lines, which is not split as rows are."""
    head = text.lstrip(b"\r\n")[:SAMPLE_BYTES]
    flat = QUOTED_CELL.sub(lambda cell: cell[0] if len(cell[0].splitlines()) == 1 else b'"text"', head)
    return flat.splitlines()[:SAMPLE_LINES]


def _find_separator(sample: list[bytes]) -> str:
    import clevercsv

    head = b"\n".join(sample).decode(errors="ignore") + "\n"
    dialect = clevercsv.Sniffer().sniff(head, delimiters="".join(SEPARATORS.values()))
    if dialect is None:
        raise TableError("Its columns could be split in more than one way. Choose the separator.")
    # A file of one column has no separator, and any will do.
    return str(dialect.delimiter or "\t")


def _usual_width(sample: list[bytes], separator: bytes) -> int:
    """The commonest number of cells on a line, with the first line of several cells breaking a tie."""
    widths = [re.sub(rb'"[^"]*"', b"", line).count(separator) + 1 for line in sample]
    counts = Counter(width for width in widths if width > 1)
    return counts.most_common(1)[0][0] if counts else 1


def _blocks(pieces: Iterator[bytes], separator: bytes, width: int, quotes: bool) -> Iterator[Block]:
    """Cuts the text between rows, which takes knowing which line breaks are inside quotes."""
    line, rest = 1, b""
    for piece in chain(pieces, [b""]):
        data = rest + piece
        edges, mended = np.empty(0, np.int64), list[int]()
        try:
            if quotes:
                due = len(rest) - limits.MAX_ROW_BYTES if piece else len(data)
                data, edges, mended = quote_edges(data, separator, width, due)
        except BrokenQuote as broken:
            raise _unclosed(line + len(_line_breaks(data[: broken.position]))) from None
        breaks = _line_breaks(data)
        closing = np.flatnonzero(np.searchsorted(edges, breaks) % 2 == 0)
        ends = breaks[closing]
        cut = int(ends[-1]) + (2 if data[ends[-1] : ends[-1] + 2] == b"\r\n" else 1) if len(ends) else 0
        rest = data[cut:]
        if len(ends):
            starts = np.concatenate([[0], closing[:-1] + 1])
            swallowing = starts[_swallows_rows(data, breaks, starts, closing, separator, width)]
            mended_lines = line + np.searchsorted(breaks, mended)
            yield Block(data[:cut], ends, line + starts, edges, mended_lines, line + swallowing)
            line += int(closing[-1]) + 1
        if len(rest) > 2 * limits.MAX_ROW_BYTES + len(piece):
            raise TableError(
                f"The row on line {line} is longer than the limit of {size_in_words(limits.MAX_ROW_BYTES)}."
            )


def _unclosed(line: int) -> TableError:
    return TableError(
        f'A quote (") on line {line} is not closed where its cell ends, so the rows after it cannot be told apart. '
        "Correct that line, or choose to read quotes as plain characters."
    )


def _line_breaks(data: bytes) -> Integers:
    """Where each LF, CRLF or lone CR starts."""
    characters = np.frombuffer(data, np.uint8)
    if b"\r" not in data:
        return np.flatnonzero(characters == LINE_FEED)
    controls = np.flatnonzero(characters <= RETURN)
    found, before = characters[controls], characters[np.maximum(controls - 1, 0)]
    return np.extract((found == RETURN) | ((found == LINE_FEED) & (before != RETURN)), controls)


def _swallows_rows(
    data: bytes, breaks: Integers, first: Integers, last: Integers, separator: bytes, width: int
) -> Integers:
    """Rows of several lines that each look like a whole row, as when two ditto or inch marks pair up."""
    tall = np.flatnonzero(last > first)
    if not len(tall) or width < 3:
        return tall[:0]
    separators = np.flatnonzero(np.frombuffer(data, np.uint8) == separator[0])
    unlike = np.concatenate([[0], np.cumsum(np.diff(np.searchsorted(separators, breaks), prepend=0) != width - 1)])
    return np.extract(unlike[last[tall] + 1] == unlike[first[tall]], tall)


def _parse(
    block: Block, separator: bytes, quotes: bool, guarded: bool
) -> tuple[Block, list[pa.Array], NDArray[np.int32]]:
    widths = np.full(len(block.ends), _widths(block, separator, rows=1)[0], np.int32)
    check_shape(0, int(widths[0]))
    try:
        table = _parse_even(block.data, separator, quotes, widths)
    except pa.ArrowInvalid:
        widths = _widths(block, separator, rows=len(block.ends))
        table = _parse_even(_padded(block, separator, widths), separator, quotes, widths)
    if np.diff(block.ends, prepend=0).max() > limits.MAX_CELL_BYTES:
        check_cell_sizes(table.columns, block.lines)
    columns = [column.chunk(0) for column in table.combine_chunks().columns]
    if guarded and b"'" in block.data:
        columns = [unguard(column) for column in columns]
    is_space = pc.ascii_is_space if block.data.isascii() else pc.utf8_is_space
    return block, [blank_to_null(column, is_space(column)) for column in columns], widths


def _widths(block: Block, separator: bytes, rows: int) -> NDArray[np.int32]:
    separators = np.flatnonzero(np.frombuffer(block.data, np.uint8, block.ends[rows - 1]) == separator[0])
    if len(block.edges):
        separators = separators[np.searchsorted(block.edges, separators) % 2 == 0]
    return np.diff(np.searchsorted(separators, block.ends[:rows]), prepend=0).astype(np.int32) + 1


def _fits(block_rows: int, width: int) -> bool:
    return block_rows * width <= MAX_PADDING * limits.MAX_ROW_BYTES


def _padded(block: Block, separator: bytes, widths: NDArray[np.int32]) -> bytes:
    """The block with short rows filled out, since Arrow takes only rows of one width."""
    check_shape(0, int(widths.max()))
    if not _fits(len(widths), int(widths.max())):
        raise TableError(
            f"Line {block.lines[widths.argmax()]} has {widths.max():,} cells, where most rows have "
            f"{int(np.median(widths)):,}. Correct that line, or choose another separator."
        )
    places = np.repeat(block.ends, widths.max() - widths)
    return np.insert(np.frombuffer(block.data, np.uint8), places, separator[0]).tobytes()


def _parse_even(data: bytes, separator: bytes, quotes: bool, widths: NDArray[np.int32]) -> pa.Table:
    names = [str(index) for index in range(widths.max())]
    if not _fits(len(widths), len(names)):
        raise pa.ArrowInvalid("The rows cannot all be this wide.")
    return pyarrow.csv.read_csv(
        # Arrow drops a byte-order mark at the start of its input, so a row that is skipped goes first.
        pa.BufferReader(b"\n" + data),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 2, column_names=names, skip_rows=1),
        pyarrow.csv.ParseOptions(
            delimiter=separator.decode(),
            quote_char='"' if quotes else False,
            newlines_in_values=True,
            ignore_empty_lines=False,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False, column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    )


def _quote_findings(mended: Integers, swallowing: Integers) -> Iterator[Finding]:
    if len(mended):
        message = f"Stray quotes in {counted(len(mended), 'row')} were kept as part of the text."
        yield Finding("stray_quotes", "note", message, rows=mended)
    if len(swallowing):
        message = (
            f"A quoted cell seems to hold other rows in {counted(len(swallowing), 'place')}. "
            "If these are ditto or inch marks, choose to read quotes as plain characters."
        )
        yield Finding("swallowed_rows", "warning", message, rows=swallowing)
