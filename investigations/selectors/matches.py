"""How the current run's matching came out: the counts, the rows that found nothing, and the doubtful pairs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from investigations import access
from investigations.errors import NotFound
from investigations.models import Membership, Reading, Role, Verdict
from investigations.pipeline import StoredRun, link_names, link_spec
from investigations.selectors.leads import current_ranking
from investigations.selectors.records import Compared, compare, joined
from investigations.selectors.stored import run_readings, stored_run, stored_table
from investigations.selectors.verdicts import Verdicts, verdicts
from investigations.tables.search import matching_rows
from linkage import Evidence
from linkage.spec import SURE

Rows = NDArray[np.int64]
BINS = 20


@dataclass(frozen=True)
class Side:
    """One row of a pair. Words that the other row lacks are marked."""

    key: str
    line: int
    fields: list[Compared]
    cells: dict[str, str | None]


@dataclass(frozen=True)
class Pair:
    position: int
    left: Side
    right: Side
    evidence: Evidence
    above_cut_off: bool
    verdict: Verdict | None

    @property
    def fields(self) -> list[tuple[Compared, Compared]]:
        return list(zip(self.left.fields, self.right.fields, strict=True))


@dataclass
class Outcome:
    """The list against one dataset. Against itself, that is its repeats."""

    member: Membership
    dataset: str
    run: StoredRun
    primary: Reading
    reading: Reading
    verdicts: Verdicts
    verdicts_in_run: int

    @property
    def is_repeats(self) -> bool:
        return self.dataset == self.run.recipe.primary

    @property
    def cut_off(self) -> float:
        chosen = link_spec(self.run.recipe, self.dataset).min_probability
        return max(chosen, SURE) if self.is_repeats else chosen

    @property
    def rows(self) -> int:
        return self.primary.rows

    @property
    def parties(self) -> int:
        return int(self.run.summary["leads"] + self.run.summary["dropped"])

    @property
    def matched(self) -> int:
        return self.rows - len(self._unmatched)

    @property
    def matched_parties(self) -> int:
        return self.parties - int(np.count_nonzero(np.bincount(self._party_of[self._unmatched])))

    @property
    def unmatched(self) -> int:
        return len(self._unmatched)

    @property
    def histogram(self) -> list[int]:
        """The stored pairs in equal steps of probability."""
        return self.run.links(self.dataset).histogram(BINS)

    def unmatched_rows(self, search: str = "") -> Rows:
        """Not for viewers: paging through rows is an export."""
        access.require(self.member, Role.REPORTER)
        if not search.strip():
            return self._unmatched
        return self._unmatched[matching_rows(stored_table(self.primary.folder).search_text, search)[self._unmatched]]

    def nearest_misses(self, rows: Rows) -> list[float | None]:
        """How likely each row's best pair is, where it has one: a row may be absent, or just misspelt."""
        links, best = self.run.links(self.dataset), np.zeros(self.rows)
        for side in ("left", "right") if self.is_repeats else ("left",):
            np.maximum.at(best, links.column(side), links.column("probability").astype(np.float64))
        return [probability or None for probability in best[rows].round(4).tolist()]

    def unmatched_table(self, rows: Rows, kind: str) -> pa.Table:
        source = stored_table(self.primary.folder)
        ours = {"line": pa.array(source.lines[rows]), "nearest_miss": pa.array(self.nearest_misses(rows), pa.float64())}
        table = source.take_for(kind, rows)
        for name, column in ours.items():
            while name in table.column_names:
                name += "_"
            table = table.append_column(name, column)
        return table

    def samples(self, count: int, around: float | None = None) -> tuple[list[Pair], list[Pair]]:
        """The pairs just above and just below a probability, by default the cut-off, nearest first."""
        access.require(self.member, Role.REPORTER)
        above, below = self.run.links(self.dataset).samples(count, self.cut_off if around is None else around)
        pairs = self._pairs(above + below) if above or below else []
        return pairs[: len(above)], pairs[len(above) :]

    def _pairs(self, positions: list[int]) -> list[Pair]:
        links = self.run.links(self.dataset)
        tables = stored_table(self.primary.folder), stored_table(self.reading.folder)
        rows = [links.column(side)[positions] for side in ("left", "right")]
        cells = [table.take(chosen).to_pylist() for table, chosen in zip(tables, rows, strict=True)]
        columns = [field.left for field in links.spec.fields], [field.right for field in links.spec.fields]
        keys = self.run.pair_keys(self.dataset, positions)

        def side(number: int, own: int) -> Side:
            mine, theirs = cells[own][number], cells[1 - own][number]
            fields = [
                compare(one, joined(mine, one), joined(theirs, other), is_address=field.kind == "address")
                for field, one, other in zip(links.spec.fields, columns[own], columns[1 - own], strict=True)
            ]
            return Side(keys[own][number], int(tables[own].lines[rows[own][number]]), fields, mine)

        pairs = []
        for number, evidence in enumerate(links.evidence(positions)):
            left, right = side(number, 0), side(number, 1)
            first, second = sorted([left.key, right.key]) if self.is_repeats else (left.key, right.key)
            verdict = self.verdicts.standing.get((self.dataset, first, second))
            pairs.append(Pair(positions[number], left, right, evidence, evidence.probability >= self.cut_off, verdict))
        return pairs

    @cached_property
    def _party_of(self) -> Rows:
        primary, party = self.run.all_leads.primary, np.empty(self.rows, np.int64)
        party[primary.row] = primary.lead
        return party

    @cached_property
    def _unmatched(self) -> Rows:
        """The list's rows whose party has no row in the dataset, or for repeats no other row."""
        leads, lead_of = self.run.all_leads, self._party_of
        if self.is_repeats:
            return np.flatnonzero(np.bincount(lead_of)[lead_of] == 1)
        members, found = leads.members[self.dataset], np.zeros(leads.size, bool)
        left, right, same = self._fresh_verdicts()
        ruled_out = np.isin(members.lead << 32 | members.row, (lead_of[left] << 32 | right)[~same])
        found[members.lead[~ruled_out]] = found[lead_of[left[same]]] = True
        return np.flatnonzero(~found[lead_of])

    def _fresh_verdicts(self) -> tuple[Rows, Rows, NDArray[np.bool_]]:
        """Those given since the run count at once: nobody known to be in a file may be listed as absent from it."""
        since = {verdict.pk for verdict in self.verdicts.given[self.verdicts_in_run :]}
        fresh = [one for one in self.verdicts.standing.values() if one.dataset == self.dataset and one.pk in since]
        left, right = (
            self.run.find_rows(reading.dataset.name, stored_table(reading.folder), keys)
            for reading, keys in [
                (self.primary, [one.left_key for one in fresh]),
                (self.reading, [one.right_key for one in fresh]),
            ]
        )
        placed = (left >= 0) & (right >= 0)
        return left[placed], right[placed], np.array([one.same for one in fresh], bool)[placed]


def outcomes(member: Membership) -> list[Outcome]:
    """Empty when the list is ranked row by row."""
    row = current_ranking(member).run
    run, readings = stored_run(row), run_readings(row)
    primary, given = readings[run.recipe.primary], verdicts(member, run.recipe.primary).within(run)
    return [
        Outcome(member, name, run, primary, readings[name], given, row.verdict_count) for name in link_names(run.recipe)
    ]


def outcome(member: Membership, dataset: str) -> Outcome:
    for one in outcomes(member):
        if one.dataset == dataset:
            return one
    raise NotFound(f"The list was not checked against “{dataset}”.")
