"""Reads invented files from text or bytes."""

import pytest

from investigations.tables import ReadOptions, read_table


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "records.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, ReadOptions(**options))

    return read


@pytest.fixture
def rows():
    """A table's typed rows, with dates as ISO text."""

    def rows(table):
        typed = table.take_values(range(len(table))).to_pylist()
        return [[str(value) if hasattr(value, "year") else value for value in row.values()] for row in typed]

    return rows


@pytest.fixture
def remarks():
    """The lines of each kind of remark on a table's receipt."""
    return lambda table: {remark.kind: list(remark.lines) for remark in table.receipt.remarks}
