"""Times reading, profiling, saving, browsing and writing a table, against pandas.

    python benchmarks/reading.py [ROWS or FILE.csv ...]

A number makes an invented roll of that many rows and 30 columns. The goal is to read and profile it in no more time
than pandas takes to load it as text and describe it.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from investigations.tables import RowQuery, StoredTable, browse, read_table, write_table

SURNAMES = ["ABARA", "BRANDT", "PEÑA", "LINDQVIST", "NAKAMURA", "OKAFOR", "RAO", "SOTO", "TRAN", "WEISS"]
STREETS = ["OAK ST", "ELM AVE", "CEDAR CT", "MILL RD", "LAKE DR", "RIDGE WAY"]


def invented_roll(rows: int) -> pa.Table:
    random = np.random.default_rng(0)

    def digits(low: int, high: int) -> pa.Array:
        return pa.array(random.integers(low, high, rows)).cast(pa.string())

    def one_of(words: list[str]) -> pa.Array:
        return pa.array(words).take(random.integers(0, len(words), rows))

    def joined(*parts: object) -> pa.Array:
        return pc.binary_join_element_wise(*parts, "")

    columns = {
        "parcel_id": pc.ascii_lpad(pa.array(random.permutation(rows)).cast(pa.string()), 10, "0"),
        "owner": joined(one_of(SURNAMES), digits(0, 9000), ", ", one_of(SURNAMES)),
        "address": joined(digits(1, 20000), " ", one_of(STREETS)),
        "mailing_address": joined("PO BOX ", digits(1, 900000)),
        "zip": joined("0", digits(2100, 2200)),
        "year_built": digits(1890, 2025),
        "sale_price": joined("$", digits(1, 999), ",", digits(100, 999), ".00"),
        "sale_date": joined(digits(1, 13), "/", digits(1, 29), "/", digits(1990, 2025)),
        "filed": pa.array(random.integers(0, 20000, rows).astype(np.int32), pa.date32()),
        "latitude": np.round(random.normal(30, 0.1, rows), 6),
    }
    columns |= {f"value_{number}": np.round(random.lognormal(9, 1.5, rows)) for number in range(6)}
    columns |= {f"rate_{number}": np.round(random.random(rows) * 100, 2) for number in range(4)}
    columns |= {f"rooms_{number}": digits(0, 9) for number in range(4)}
    columns |= {f"class_{number}": one_of(["A1", "B2", "C4", "HS", "OV65", ""]) for number in range(6)}
    return pa.table(columns)


@contextmanager
def timed(what: str, seconds: dict[str, float]) -> Iterator[None]:
    start, start_cpu = time.perf_counter(), time.process_time()
    yield
    seconds[what] = time.perf_counter() - start
    print(f"  {what:<28}{seconds[what]:8.3f} s {time.process_time() - start_cpu:8.3f} s of CPU")


def measure(path: Path, folder: Path) -> float:
    """Prints each time, and returns ours as a share of pandas's."""
    seconds: dict[str, float] = {}
    with timed("pandas: load and describe", seconds):
        pd.read_csv(path, dtype=str).describe()
    with timed("read", seconds):
        table = read_table(path)
    with timed("type and profile", seconds):
        columns = table.columns
    with timed("save", seconds):
        table.save(folder / "table")
    with timed("open", seconds):
        stored = StoredTable(folder / "table")
    with timed("a page of rows", seconds):
        page = browse(stored, RowQuery(), offset=len(stored) // 2)
    for column in {column.type: column for column in reversed(columns)}.values():
        with timed(f"sort by {column.type}", seconds):
            browse(stored, RowQuery(sort=column.name, descending=True))
    with timed("search", seconds):
        browse(stored, RowQuery(search=" ".join(page.cells[name][0].as_py() or "" for name in stored.names[1:3])))
    for kind in ("csv", "xlsx"):
        with timed(f"write {kind}", seconds):
            write_table(stored.cells, folder / f"out.{kind}", kind)
    return (seconds["read"] + seconds["type and profile"]) / seconds["pandas: load and describe"]


def main(arguments: list[str]) -> None:
    for argument in arguments or ["20000", "1000000"]:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "roll.csv") if argument.isdecimal() else Path(argument)
            if argument.isdecimal():
                write_table(invented_roll(int(argument)), path)
            print(f"{argument}: {path.stat().st_size / 2**20:.0f} MB")
            print(f"  Read and profiled in {measure(path, Path(scratch)):.2f} of pandas's time.")


if __name__ == "__main__":
    main(sys.argv[1:])
