"""Small tables and a small invented county for the linking tests."""

import csv
from dataclasses import dataclass

import pyarrow as pa
import pytest

from investigations.pipeline.example import write_county
from investigations.tables import read_table
from linkage import Field, Links, LinkSpec, link


@dataclass(frozen=True)
class County:
    permits: pa.Table
    utilities: pa.Table
    spec: LinkSpec
    truth: set[tuple[int, int]]
    links: Links


@pytest.fixture(scope="session")
def county(tmp_path_factory):
    folder = tmp_path_factory.mktemp("county")
    write_county(folder, permits=400, seed=3)
    permits, utilities = (read_table(folder / f"{name}.csv").cells for name in ("permits", "utilities"))
    left, right = ({key: row for row, key in enumerate(table[0].to_pylist())} for table in (permits, utilities))
    with (folder / "truth" / "utilities.csv").open(newline="") as file:
        truth = {(left[row["left_id"]], right[row["right_id"]]) for row in csv.DictReader(file)}
    fields = (
        Field("name", ("operator_name",), ("account_name",)),
        Field("address", ("mailing_address", "mailing_zip"), ("billing_address", "billing_zip")),
        Field("address", ("rental_address", "rental_zip"), ("service_address", "service_zip")),
    )
    spec = LinkSpec(fields, same="household")
    return County(permits, utilities, spec, truth, link(permits, utilities, spec))


@pytest.fixture
def link_rows():
    """Links lists of rows, whose cells are fields of the given kinds."""

    def run(kinds, left, right, verdicts=(), **choices):
        def table(rows):
            return pa.table({kind: pa.array([row[at] for row in rows], pa.string()) for at, kind in enumerate(kinds)})

        fields = tuple(Field(kind.rstrip("2"), (kind,), (kind,)) for kind in kinds)
        return link(
            table(left), None if right is None else table(right), LinkSpec(fields, **choices), verdicts=verdicts
        )

    return run


@pytest.fixture
def likely():
    """The probability of each pair at or above a cut-off."""

    def pairs(links, cut_off=0.5):
        rows = links.pairs.to_pylist()
        return {(row["left"], row["right"]): row["probability"] for row in rows if row["probability"] >= cut_off}

    return pairs
