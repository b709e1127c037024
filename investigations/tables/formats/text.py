"""Turns a file's bytes into pieces of UTF-8 that end at line breaks."""

import codecs
import io
from collections.abc import Iterator

import charset_normalizer

from investigations.tables import limits
from investigations.tables.limits import TableError, size_in_words

# Allowing every encoding garbles most Windows-1252 files, so the others are the user's choice.
USUAL_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]
# The library's default is meant for prose, and refuses tables that are mostly figures and signs.
MAX_MESS = 1.0
# Small enough to stay in the processor's cache while it is scanned and parsed.
PIECE_CHARACTERS = 2**21
END_OF_FILE_MARK = "\x1a"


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
        self._size = len(data)
        self._stream = io.TextIOWrapper(io.BytesIO(data), self.encoding, newline="")

    @property
    def share_read(self) -> float:
        return self._stream.buffer.tell() / max(self._size, 1)

    def pieces(self) -> Iterator[bytes]:
        """Each ends with a line break, and holds no NULs."""
        stream = self._stream
        try:
            piece = stream.read(PIECE_CHARACTERS).removeprefix("\ufeff")
            while piece:
                rest_of_line = stream.readline(limits.MAX_ROW_BYTES)
                if len(rest_of_line) == limits.MAX_ROW_BYTES:
                    raise TableError(f"It has a line longer than the limit of {size_in_words(limits.MAX_ROW_BYTES)}.")
                piece, following = piece + rest_of_line, stream.read(PIECE_CHARACTERS)
                if "\0" in piece:
                    self.nuls += piece.count("\0")
                    piece = piece.replace("\0", "")
                if not following:
                    piece = piece.removesuffix(END_OF_FILE_MARK)
                if piece:
                    yield (piece if piece.endswith(("\n", "\r")) else piece + "\n").encode()
                piece = following
        except UnicodeError:
            raise TableError(f"It is not valid {self.encoding} text. Choose another encoding.") from None
