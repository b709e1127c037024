"""Seeded random tables in every dialect, checked against Python's own strict CSV reader, and random bytes."""

import contextlib
import csv
import gzip
import io
import random

import pyarrow as pa
import pytest

from investigations.tables import RowQuery, StoredTable, TableError, browse, write_table
from investigations.tables.formats import text

WORDS = ["Ida", "Muñoz", "O’Dea", "12", "0.5", "007", "NULL", "#", "-", "=", "'", "\\", " ", "é"]
AWKWARD = ['"', '""', ",", ";", "\t", "|", "\n", "\r\n", "\r", "<b>", "&", "_x0041_"]


def random_rows(chance, awkward=0.3):
    def cell():
        return "".join(
            chance.choice(AWKWARD if chance.random() < awkward else WORDS) for _ in range(chance.randrange(4))
        )

    width = chance.randint(2, 6)
    records = [[f"Owner {row}", *(cell() for _ in range(width - 1))] for row in range(chance.randint(1, 30))]
    return [[f"name {chr(97 + place)}" for place in range(width)], *records]


def as_rows(table):
    return [list(row.values()) for row in table.cells.to_pylist()]


def blanks_as_null(rows):
    return [[cell if cell.strip() else None for cell in row] for row in rows]


@pytest.mark.parametrize("seed", range(8))
def test_any_table_in_any_dialect_reads_back_equal(read, monkeypatch, seed):
    chance = random.Random(seed)
    for _ in range(25):
        monkeypatch.setattr(text, "PIECE_BYTES", chance.choice([150, 400, 10_000]))
        rows, separator = random_rows(chance), chance.choice(",;\t|")
        quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        ending, written = chance.choice(["\r\n", "\n", "\r"]), ""
        for row in rows:
            csv.writer(line := io.StringIO(newline=""), delimiter=separator, quoting=quoting).writerow(row)
            written += line.getvalue()[:-2] + ending
        content = written.encode(chance.choice(["utf-8", "utf-16", "cp1252"]))
        table = read(gzip.compress(content) if chance.random() < 0.2 else content)
        assert (table.names, as_rows(table)) == (rows[0], blanks_as_null(rows[1:])), content


@pytest.mark.parametrize("seed", range(4))
def test_whatever_the_strict_reader_accepts_gives_the_same_cells_and_lines(read, monkeypatch, seed):
    chance, compared = random.Random(seed), 0
    for _ in range(150):
        monkeypatch.setattr(text, "PIECE_BYTES", chance.choice([1, 7, 10_000]))
        content = "a" + "".join(
            chance.choices(["a", "b", ",", ",", '"', '"', "\n", "\r\n", "\r"], k=chance.randrange(30))
        )
        oracle, expected, line = csv.reader(io.StringIO(content, newline=""), strict=True), {}, 1
        try:
            for row in oracle:
                expected[line], line = [cell for cell in row if cell.strip()], oracle.line_num + 1
        except csv.Error:
            continue
        table = read(content, separator=",", header_row=0, keep_lines=list(expected))
        found = [[cell for cell in row if cell] for row in as_rows(table)]
        assert dict(zip(table.lines.tolist(), found, strict=True)) == expected, content
        compared += 1
    assert compared > 30


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_what_we_write_reads_back_equal(read, kind):
    chance = random.Random(kind)
    for _ in range(40):
        names, *rows = random_rows(chance)
        write_table(pa.table(list(map(list, zip(*rows, strict=True))), names), file := io.BytesIO(), kind)
        table = read(file.getvalue())
        assert (table.names, as_rows(table)) == (names, blanks_as_null(rows))


@pytest.mark.parametrize("seed", range(4))
def test_arbitrary_bytes_give_a_table_or_a_clear_refusal(read, tmp_path, seed):
    chance, tables = random.Random(seed), 0
    sample = pa.table({"owner": ["Ida", "Total"], "sold": ["3/4/2024", "5/16/24"], "paid": ["$1,200.50", "(3)"]})
    samples = [b'{"a": 1, "b": {"c": [2]}}\n{"a": "x"}\n', gzip.compress(b"a,b\n1,2\n", mtime=0)]
    for kind in ("csv", "xlsx"):
        write_table(sample, file := io.BytesIO(), kind)
        samples.append(file.getvalue())
    pieces = [*WORDS, *AWKWARD, "\n", ",", "Total", "1/2/2024", "1e+999", "\0", "1,234", "%", "$", "sep="]
    for trial in range(60):
        damaged = bytearray(chance.choice(samples))
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        soup = "".join(chance.choices(pieces, k=chance.randrange(40))).encode()
        with contextlib.suppress(TableError):
            table = read(chance.choice([bytes(damaged), soup, chance.randbytes(chance.randrange(200))]))
            table.save(tmp_path / str(trial))
            stored = StoredTable(tmp_path / str(trial))
            assert stored.receipt.rows_read == len(stored) + len(stored.set_aside)
            assert browse(stored, RowQuery(sort=stored.names[0])).total == len(table)
            tables += 1
    assert tables > 10
