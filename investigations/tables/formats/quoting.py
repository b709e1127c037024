"""Finds the quoted cells in delimited text, and mends the lines whose quotes break the rules."""

import re

import numpy as np

from investigations.tables.arrays import Integers

QUOTE = ord('"')
LINE_END = re.compile(rb"[\r\n]|\Z")
# A line with more quotes than its cells need, by this many, is past guessing at.
MAX_STRAY_QUOTES = 40


class BrokenQuote(Exception):
    """A quote opens at `position`, and no reading of its line makes sense."""

    def __init__(self, position: int) -> None:
        self.position = position


def quote_edges(block: bytes, separator: bytes, width: int, due: int) -> tuple[bytes, Integers, list[int]]:
    """The block with its lines mended, the positions where quoting starts and stops by turns, and the mended places.

    An odd number of edges means that the block ends inside a quoted cell. One that opens before `due` must not.
    """
    if b'"' not in block:
        return block, np.empty(0, np.int64), []
    padded = np.frombuffer(b"\n" + block + b"\n", np.uint8)
    edges = np.flatnonzero(padded[1:] == QUOTE)
    may_touch = np.zeros(256, np.bool_)
    may_touch[list(b'"\r\n' + separator)] = True
    regular = may_touch[padded[edges[0::2]]].all() and may_touch[padded[edges[1::2] + 2]].all()
    if regular and (due <= 0 or len(edges) % 2 == 0):
        return block, edges, []
    block, mended = _mend(block, separator, width, due)
    spans = [match.span() for match in _quoted_cell(separator).finditer(block) if match.start("indent") < 0]
    edges = np.array(spans, np.int64).reshape(-1)
    edges[1::2] -= 1
    # A block ends with a line break, so a span that reaches its end was never closed.
    return block, edges[:-1] if spans and spans[-1][1] == len(block) else edges, mended


def _quoted_cell(separator: bytes) -> re.Pattern[bytes]:
    """Matches a quoted cell, or only the quote where a space stands between it and the separator."""
    mark = re.escape(separator)
    return re.compile(rb'"(?:(?<![^%b\r\n]")[^"]*+(?:""[^"]*+)*+(?:"|\Z)|(?<=%b ")(?P<indent>))' % (mark, mark))


def _mend(block: bytes, separator: bytes, width: int, due: int) -> tuple[bytes, list[int]]:
    pattern, parts, mended = _quoted_cell(separator), [], []
    copied = written = position = end = 0
    while match := pattern.search(block, position):
        position, indented = match.end(), match.start("indent") >= 0
        closed = block[position : position + 1] in (separator, b"\r", b"\n")
        if match.start() < end if indented else closed or (position == len(block) and match.start() >= due):
            continue
        if match.start() < end:
            raise BrokenQuote(match.start())
        start = max(block.rfind(b"\n", end, match.start()), block.rfind(b"\r", end, match.start())) + 1
        end = next(LINE_END.finditer(block, match.start())).start()
        may_close = b'"' in block[match.start() + 1 : end]
        cells = _split_loosely(block[start:end], separator, width) if may_close else None
        if cells is None:
            if indented:
                continue
            raise BrokenQuote(match.start())
        line = separator.join(b'"%b"' % cell.replace(b'"', b'""') for cell in cells)
        written += start - copied
        if not indented:
            mended.append(written)
        parts += [block[copied:start], line]
        written += len(line)
        copied = position = end
    return b"".join([*parts, block[copied:]]), mended


def _split_loosely(line: bytes, separator: bytes, width: int) -> list[bytes] | None:
    """The cells of a line such as `"WES "BUD" RAO",7` or `"Bud" Rao,7`, if some reading gives the usual number."""
    if line.count(b'"') > 2 * width + MAX_STRAY_QUOTES:
        return None
    mark = re.escape(separator)
    # A quote ends a cell wherever a separator follows; failing that, only where no quote was left open before it.
    for inside in (rb'(?>\\"|.)*?', rb'(?>[^"]|""|"(?![^"]*%b))*?' % mark):
        cell = re.compile(rb'%b(?: ?"(%b)" *(?=%b|\Z)|([^%b]*))' % (mark, inside, mark, mark))
        cells = [re.sub(rb'\\"|""', b'"', quoted) or bare for quoted, bare in cell.findall(separator + line)]
        if len(cells) == width:
            return cells
    return None
