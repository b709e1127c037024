"""A lead's source rows, lined up field by field, with why each one matched."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import cycle, groupby, pairwise
from typing import Any

from investigations.models import Reading, Verdict
from investigations.pipeline import Recipe
from investigations.selectors.leads import Leads
from investigations.selectors.stored import run_readings, stored_table
from investigations.selectors.suspended import Suspended, describe, primary_keys
from investigations.selectors.verdicts import verdicts_on
from investigations.tables import StoredTable
from linkage import Evidence
from linkage.lexicon import word_list

# One landlord may have thousands of rows. The export of records holds them all.
ROWS_A_DATASET, MOST_ROWS = 20, 500
WORD = re.compile(r"\w+(?:['’]\w+)*")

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
    primary_line: int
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
    suspended: list[Suspended]

    @property
    def not_shown(self) -> int:
        return self.count - sum(record.in_run for record in self.records)


def sources(leads: Leads, position: int, most: int = ROWS_A_DATASET) -> list[Source]:
    readings, recipe = run_readings(leads.ranking.run), leads.run.recipe
    keys = set(leads.run.row_keys(position))
    judged = verdicts_on(leads.member, leads.run, keys)
    lost = [verdict for verdict in judged.lost_in(leads.run) if keys.intersection(primary_keys(verdict))]
    suspended = describe(leads.run, readings, lost)
    rows = _rows(leads, position, readings, judged.within(leads.run).standing.values())
    shown = {name: [row for row in rows if row["dataset"] == name] for name in recipe.used_datasets}
    counts = {name: sum(row["in_run"] for row in some) for name, some in shown.items()}
    shown = {name: some[: min(most, counts[name])] + some[counts[name] :] for name, some in shown.items()}
    anchors = sorted({row["primary_row"] for some in shown.values() for row in some})
    primary = stored_table(readings[recipe.primary].folder)
    cells = dict(zip(anchors, primary.records(anchors), strict=True))
    found = []
    for name, some in shown.items():
        records = list(_records(leads, name, readings[name], some, primary, cells)) if some else []
        found.append(
            Source(
                dataset=name,
                reading=readings[name],
                is_primary=name == recipe.primary,
                count=counts[name],
                records=[record for record in records if record.in_run or record.belongs],
                possible=[record for record in records if not (record.in_run or record.belongs)],
                suspended=[one for one in suspended if one.verdict.dataset == name],
            )
        )
    return found


def _rows(
    leads: Leads, position: int, readings: dict[str, Reading], verdicts: Iterable[Verdict]
) -> list[dict[str, Any]]:
    """The lead's rows and then the similar ones, each with the verdict that stands between it and the lead."""
    run, recipe = leads.run, leads.run.recipe
    members = [{**row, "in_run": True} for row in run.members(position).to_pylist()]
    # The least certain matches come first, so that a long list never hides them.
    members.sort(key=lambda row: (not _is_first(recipe, row), row["probability"] or 0))
    others = [{**row, "in_run": False} for row in run.near(position).to_pylist()]
    rows = {(row["dataset"], row["key"]): {**row, "verdict": None} for row in members + others}
    mine = {row["key"]: row["row"] for row in members if row["dataset"] == recipe.primary}
    # "Different" from any of the lead's rows outranks "same" with another, so those are put in place last.
    for verdict in sorted(verdicts, key=lambda verdict: not verdict.same):
        name, own, key = verdict.dataset, verdict.left_key, verdict.right_key
        if name == recipe.primary and key in mine:
            tied = rows[name, key]
            if own not in mine or _is_first(recipe, tied) or rows[name, own]["primary_key"] == key:
                own, key = key, own
        if own not in mine or name not in readings:
            continue
        if (name, key) not in rows:  # The run does not list it, but every verdict must be there to be undone.
            number = int(run.find_rows(name, stored_table(readings[name].folder), [key])[0])
            if number < 0:
                continue
            rows[name, key] = {"dataset": name, "row": number, "key": key, "primary_key": None, "in_run": False}
        row = rows[name, key]
        if row["primary_key"] != own:
            row |= {"primary_key": own, "primary_row": mine[own], "pair": -1}
        row["verdict"] = verdict
    return list(rows.values())


def _records(
    leads: Leads,
    name: str,
    reading: Reading,
    rows: list[dict[str, Any]],
    primary: StoredTable,
    primary_cells: dict[int, dict[str, Any]],
) -> Iterator[Record]:
    table, fields = stored_table(reading.folder), _fields(leads.run.recipe, name)
    addresses = leads.run.recipe.match_columns(name, "address")
    matched_on = {column for _, own in fields for column in own}
    pairs = [row["pair"] for row in rows if row["pair"] >= 0]
    evidence = dict(zip(pairs, leads.run.links(name).evidence(pairs), strict=True)) if pairs else {}
    for row, cells in zip(rows, table.records(row["row"] for row in rows), strict=True):
        partner = None if _is_first(leads.run.recipe, row) else row["primary_key"]
        against = primary_cells[row["primary_row"]] if partner else cells
        yield Record(
            dataset=name,
            key=row["key"],
            line=int(table.lines[row["row"]]),
            cells=cells,
            compared=[
                compare(own, joined(cells, own), joined(against, left), is_address=set(own) <= set(addresses))
                for left, own in fields
            ],
            other_cells=[(column, text) for column, text in cells.items() if text and column not in matched_on],
            primary_key=partner,
            primary_line=int(primary.lines[row["primary_row"]]),
            evidence=evidence.get(row["pair"]),
            verdict=row["verdict"],
            in_run=row["in_run"],
        )


def _is_first(recipe: Recipe, row: dict[str, Any]) -> bool:
    """The primary row that a lead starts from, which is matched to nothing."""
    return bool(row["dataset"] == recipe.primary and row["key"] == row["primary_key"])


def _fields(recipe: Recipe, name: str) -> list[tuple[Columns, Columns]]:
    """Each match field's primary columns and this dataset's, in one order for all datasets so that they line up."""
    lefts = dict.fromkeys(field.left for link in recipe.links for field in link.fields)
    if name == recipe.primary:
        return [(left, left) for left in lefts]
    rights = {field.left: field.right for link in recipe.links if link.dataset == name for field in link.fields}
    return [(left, rights.get(left, ())) for left in lefts]


def joined(cells: dict[str, Any], columns: Sequence[str]) -> str:
    return " ".join(cells[column] for column in columns if cells[column])


def compare(columns: Columns, text: str, primary_text: str, *, is_address: bool) -> Compared:
    """In an address, St and STREET are one word, and so are a ZIP code and one that has lost its leading zero."""
    spellings = _address_words() if is_address else {}

    def standard(word: str) -> str:
        word = re.sub("['’]", "", word.lstrip("0") if is_address else word)
        return spellings.get(word.upper(), word).casefold()

    shared = set(map(standard, WORD.findall(primary_text)))
    edges = [0]
    for differs, run in groupby(WORD.finditer(text), key=lambda word: standard(word[0]) not in shared):
        words = list(run)
        edges += [words[0].start(), words[-1].end()] if differs else []
    pieces = [text[start:end] for start, end in pairwise([*edges, len(text)])]
    return Compared(", ".join(columns[:1] if is_address else columns), list(zip(pieces, cycle([False, True]))))


@cache
def _address_words() -> dict[str, str]:
    return word_list("street_types") | word_list("directions")
