"""A lead's source rows, lined up field by field, with why each one matched."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from investigations.models import Reading, Verdict
from investigations.pipeline import Recipe, find_rows
from investigations.selectors.leads import Leads
from investigations.selectors.stored import run_readings, stored_table
from linkage import Evidence

# One landlord may have thousands of rows. The export of records holds them all.
ROWS_A_DATASET, MOST_ROWS = 20, 500
WORD = re.compile(r"(\w+)")

Columns = tuple[str, ...]


@dataclass(frozen=True)
class Compared:
    """One match field of a row, in pieces. A piece is marked if the primary row lacks that word."""

    label: str
    pieces: list[tuple[str, bool]]


@dataclass(frozen=True)
class Record:
    dataset: str
    key: str
    line: int
    cells: dict[str, str | None]
    compared: list[Compared]
    other_cells: list[tuple[str, str]]
    # The primary row that it was matched to. The lead's first row has none.
    primary_key: str | None
    evidence: Evidence | None
    verdict: Verdict | None
    in_run: bool

    @property
    def belongs(self) -> bool:
        """A verdict shows at once, though the measures follow only at the next retrain."""
        return self.in_run if self.verdict is None else bool(self.verdict.same)


@dataclass(frozen=True)
class Source:
    """What one file holds on the lead, and the rows that only might be the same party."""

    dataset: str
    reading: Reading
    is_primary: bool
    count: int
    records: list[Record]
    possible: list[Record]

    @property
    def not_shown(self) -> int:
        return self.count - sum(record.in_run for record in self.records)


def sources(leads: Leads, position: int, most: int = ROWS_A_DATASET) -> list[Source]:
    run, readings = leads.run, run_readings(leads.ranking.run)
    recipe = run.recipe
    members = [{**row, "in_run": True} for row in run.members(position).to_pylist()]
    others = [{**row, "in_run": False} for row in run.near(position).to_pylist()]
    others += _only_in_verdicts(leads, readings, members, others)
    shown = {
        name: [row for row in members if row["dataset"] == name][:most]
        + [row for row in others if row["dataset"] == name]
        for name in recipe.used_datasets
    }
    anchors = sorted({row["primary_row"] for rows in shown.values() for row in rows if row["primary_key"]})
    primary_cells = dict(
        zip(anchors, stored_table(readings[recipe.primary].folder).take(anchors).to_pylist(), strict=True)
    )
    found = []
    for name, rows in shown.items():
        records = list(_records(leads, name, readings[name], rows, primary_cells)) if rows else []
        found.append(
            Source(
                dataset=name,
                reading=readings[name],
                is_primary=name == recipe.primary,
                count=sum(row["dataset"] == name for row in members),
                records=[record for record in records if record.in_run or record.belongs],
                possible=[record for record in records if not (record.in_run or record.belongs)],
            )
        )
    return found


def _only_in_verdicts(
    leads: Leads, readings: dict[str, Reading], members: list[dict[str, Any]], others: list[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Rows that a person has ruled on and the run does not list, so that every verdict can be seen and undone."""
    recipe = leads.run.recipe
    mine = {row["key"]: row["row"] for row in members if row["dataset"] == recipe.primary}
    listed = {(row["dataset"], row["key"]) for row in members + others}
    for name, *pair in leads.verdicts.standing:
        for own, key in [pair, pair[::-1]] if name == recipe.primary else [pair]:
            if own in mine and name in readings and (name, key) not in listed:
                listed.add((name, key))
                row = int(find_rows(stored_table(readings[name].folder), recipe.datasets[name].key, [key])[0])
                if row >= 0:
                    link = {"primary_row": mine[own], "primary_key": own, "pair": -1, "in_run": False}
                    yield {"dataset": name, "row": row, "key": key, **link}


def _records(
    leads: Leads, name: str, reading: Reading, rows: list[dict[str, Any]], primary_cells: dict[int, dict[str, Any]]
) -> Iterator[Record]:
    table, fields = stored_table(reading.folder), _fields(leads.run.recipe, name)
    matched_on = {column for _, own in fields for column in own}
    pairs = [row["pair"] for row in rows if row["pair"] >= 0]
    evidence = dict(zip(pairs, leads.run.links(name).evidence(pairs), strict=True)) if pairs else {}
    is_primary = name == leads.run.recipe.primary
    for row, cells in zip(rows, table.take([row["row"] for row in rows]).to_pylist(), strict=True):
        partner = None if is_primary and row["primary_key"] == row["key"] else row["primary_key"]
        against = primary_cells[row["primary_row"]] if partner else cells
        pair = sorted([partner, row["key"]]) if partner and is_primary else [partner, row["key"]]
        yield Record(
            dataset=name,
            key=row["key"],
            line=int(table.lines[row["row"]]),
            cells=cells,
            compared=[_compare(own, _joined(cells, own), _joined(against, left)) for left, own in fields],
            other_cells=[(column, text) for column, text in cells.items() if text and column not in matched_on],
            primary_key=partner,
            evidence=evidence.get(row["pair"]),
            verdict=leads.verdicts.standing.get((name, pair[0], pair[1])),
            in_run=row["in_run"],
        )


def _fields(recipe: Recipe, name: str) -> list[tuple[Columns, Columns]]:
    """Each match field's primary columns and this dataset's, in one order for all datasets so that they line up."""
    lefts = dict.fromkeys(field.left for link in recipe.links for field in link.fields)
    if name == recipe.primary:
        return [(left, left) for left in lefts]
    rights = {field.left: field.right for link in recipe.links if link.dataset == name for field in link.fields}
    return [(left, rights.get(left, ())) for left in lefts]


def _joined(cells: dict[str, Any], columns: Sequence[str]) -> str:
    return " ".join(cells[column] for column in columns if cells[column])


def _compare(columns: Columns, text: str, primary_text: str) -> Compared:
    shared = set(WORD.findall(primary_text.casefold()))
    # Splitting on a group leaves the words at the odd places.
    pieces = [
        (piece, place % 2 == 1 and piece.casefold() not in shared) for place, piece in enumerate(WORD.split(text))
    ]
    return Compared(columns[0] if columns else "", pieces)
