"""Turns a file's bytes into pieces of UTF-8 that end at line breaks."""

import codecs
from collections.abc import Iterator

import charset_normalizer

from investigations.tables import limits
from investigations.tables.limits import TableError, size_in_words

# Allowing every encoding garbles most Windows-1252 files, so the others are the user's choice.
USUAL_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]
# The library's default is meant for prose, and refuses tables that are mostly figures and signs.
MAX_MESS = 1.0
# Small enough to stay in the processor's cache while it is scanned and parsed.
PIECE_BYTES = 2**21
END_OF_FILE_MARK = b"\x1a"


class Text:
    def __init__(self, data: bytes, encoding: str | None) -> None:
        if encoding is None:
            match = charset_normalizer.from_bytes(data, cp_isolation=USUAL_ENCODINGS, threshold=MAX_MESS).best()
            if match is None:
                raise TableError(
                    "It is not text in UTF-8, UTF-16 or Windows-1252. If it is a table, choose its encoding."
                )
            encoding = match.encoding
        self.encoding = codecs.lookup(encoding).name
        self.marked = data.startswith(codecs.BOM_UTF8)
        self.nuls = 0
        self.share_read = 0.0
        self._data = data

    def pieces(self) -> Iterator[bytes]:
        """Each ends with a line break, and holds no NULs."""
        rest, is_first = b"", True
        for piece in self.as_utf8():
            if b"\0" in piece:
                self.nuls += piece.count(0)
                piece = piece.replace(b"\0", b"")
            if is_first and piece:
                piece, is_first = piece.removeprefix(codecs.BOM_UTF8), False
            # A return at the very end may be the first half of a CRLF.
            if cut := piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1:
                yield b"".join([rest, memoryview(piece)[:cut]])
                rest = b""
            rest += piece[cut:]
            if len(rest) > limits.MAX_ROW_BYTES:
                raise TableError(f"It has a line longer than the limit of {size_in_words(limits.MAX_ROW_BYTES)}.")
        if rest := rest.removesuffix(END_OF_FILE_MARK):
            yield rest + b"\n"

    def as_utf8(self) -> Iterator[bytes]:
        decoder, size = codecs.getincrementaldecoder(self.encoding)(), len(self._data)
        for start in range(0, size, PIECE_BYTES):
            self.share_read = min(1.0, (start + PIECE_BYTES) / size)
            try:
                yield decoder.decode(self._data[start : start + PIECE_BYTES], start + PIECE_BYTES >= size).encode()
            except UnicodeError:
                raise TableError(f"It is not valid {self.encoding} text. Choose another encoding.") from None
