"""The result of linking: scored pairs, the evidence for each in words, and their files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from linkage.arrays import from_arrow, run_starts, strings, to_arrow
from linkage.levels import AGREES, MEANINGS, Level, Route
from linkage.spec import SURE, Field, LinkError, LinkSpec

FORMAT = 1
ROW_GROUP = 8192  # Small enough that one lead's evidence is read in a few milliseconds.
FEW_GROUPS = 8  # These are read sooner than other threads can be woken.
MANY_SHARE = 5  # From this many records on, a reporter is told how common the value is.
NOTABLE_WEIGHT = 1.0  # A smaller shift in the log-odds is not worth a sentence.
ROUTES = {
    Route.REPEAT: "Found through another row of the same party",
    Route.RECORD: "Found through another record of the same party",
    Route.VERDICT: "Decided by a person",
    Route.ONE_OF_SEVERAL: "One of the names may stand for several people",
}


@dataclass(frozen=True)
class FieldEvidence:
    field: str
    weight: float
    agrees: bool
    sentence: str


@dataclass(frozen=True)
class Evidence:
    """`prior`, the fields' weights and `context.weight` add up to the log-odds of `probability`.

    `context` is what the other rows say: rivals for the record, look-alikes, a second hop or a verdict.
    """

    probability: float
    prior: float
    fields: tuple[FieldEvidence, ...]
    context: FieldEvidence
    sentence: str


class Links:
    """Pairs in order of left row, then right row. Loaded links read only the parts of their file that are asked for.

    With no `right_rows`, they are a table's repeats, and each pair has its lower row on the left.
    """

    def __init__(
        self, pairs: pa.Table | Path, spec: LinkSpec, prior: float, left_rows: int, right_rows: int | None
    ) -> None:
        self._source = pairs
        self._columns: dict[str, NDArray[Any]] = {}
        self.spec = spec
        self.prior = prior
        self.left_rows = left_rows
        self.repeats = right_rows is None
        self.right_rows = left_rows if right_rows is None else right_rows

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = json.loads((folder / "links.json").read_text(encoding="utf-8"))
        if stored["format"] != FORMAT:
            raise LinkError(f"These links are in format {stored['format']}, not {FORMAT}. Find matches again.")
        return cls(folder / "pairs.parquet", LinkSpec.from_json(stored["spec"]), stored["prior"], *stored["rows"])

    def save(self, folder: Path) -> None:
        import pyarrow.parquet as pq

        folder.mkdir(parents=True, exist_ok=True)
        pq.write_table(self.pairs, folder / "pairs.parquet", row_group_size=ROW_GROUP)
        rows = [self.left_rows, None if self.repeats else self.right_rows]
        stored = {"format": FORMAT, "spec": asdict(self.spec), "prior": self.prior, "rows": rows}
        (folder / "links.json").write_text(json.dumps(stored), encoding="utf-8")

    @cached_property
    def pairs(self) -> pa.Table:
        """left, right, probability, route and context; then level_N, weight_N and shared_N for field N."""
        return self._file().read() if isinstance(self._source, Path) else self._source

    def column(self, name: str) -> NDArray[Any]:
        """Not to be changed: it is kept for the next caller."""
        if name not in self._columns:
            table = self._file().read([name]) if isinstance(self._source, Path) else self._source
            self._columns[name] = from_arrow(table[name])
        return self._columns[name]

    def agrees(self, field: int) -> NDArray[np.bool_]:
        return np.asarray(AGREES[self.column(f"level_{field}")])

    def evidence(self, positions: Sequence[int] | NDArray[np.integer]) -> list[Evidence]:
        return [self._explain(pair) for pair in self._take(np.asarray(positions, np.int64)).to_pylist()]

    def sentences(self, positions: Sequence[int] | NDArray[np.integer]) -> pa.Array:
        """Each pair's `Evidence.sentence`, for exports: every distinct sentence is built once."""
        positions = np.asarray(positions, np.int64)
        fields = range(len(self.spec.fields))
        names = ["route", *(f"{part}_{field}" for field in fields for part in ("level", "shared"))]
        kinds = np.zeros(len(positions), np.int64)
        for name in names:
            values = self.column(name)[positions]
            kinds = kinds * 1_000_003 + (np.where(values < MANY_SHARE, 0, values) if "shared" in name else values)
        _, first, inverse = np.unique(kinds, return_index=True, return_inverse=True)
        examples = zip(*(self.column(name)[positions[first]].tolist() for name in names), strict=True)
        distinct = [self._sentence(dict(zip(names, pair, strict=True))) for pair in examples]
        return strings(distinct).cast(pa.string()).take(to_arrow(inverse))

    def counts(self, cut_off: float | None = None) -> dict[str, int]:
        """How many links there are, and how many rows of each table have one."""
        kept = self._kept(cut_off)
        left = self.left_rows - len(self.unmatched(cut_off))
        right = int(np.count_nonzero(np.bincount(self.column("right")[kept])))
        return {"links": int(kept.sum()), "matched": left, "unmatched": self.left_rows - left, "records": right}

    def unmatched(self, cut_off: float | None = None) -> NDArray[np.intp]:
        """The left rows with no link."""
        alone, kept = np.ones(self.left_rows, bool), self._kept(cut_off)
        for side in ("left", "right") if self.repeats else ("left",):
            alone[self.column(side)[kept]] = False
        return np.flatnonzero(alone)

    def histogram(self, bins: int = 20) -> list[int]:
        """The number of pairs in each of `bins` equal steps of probability from 0 to 1."""
        return [int(count) for count in np.histogram(self.column("probability"), bins, (0, 1))[0]]

    def samples(self, count: int = 5, cut_off: float | None = None) -> tuple[list[int], list[int]]:
        """Positions of the pairs just above and just below the cut-off, nearest first, no two equally likely."""
        probability = self.column("probability")
        values = np.sort(probability)  # Many times quicker than `unique`, which would sort the positions too.
        values = values[run_starts(values)]
        split = int(np.searchsorted(values, self.spec.min_probability if cut_off is None else cut_off))
        above, below = (
            [int((probability == value).argmax()) for value in side[:count]]
            for side in (values[split:], values[:split][::-1])
        )
        return above, below

    def _kept(self, cut_off: float | None) -> NDArray[np.bool_]:
        return self.column("probability") >= (self.spec.min_probability if cut_off is None else cut_off)

    def _file(self) -> Any:
        import pyarrow.parquet as pq

        return pq.ParquetFile(self._source, metadata=self._metadata)

    @cached_property
    def _metadata(self) -> Any:
        """Parsing it takes longer than reading a row group. Threads may share it, as they may not share a file."""
        import pyarrow.parquet as pq

        return pq.read_metadata(self._source)

    def _take(self, positions: NDArray[np.int64]) -> pa.Table:
        if not isinstance(self._source, Path):
            return self._source.take(to_arrow(positions))
        groups, inverse = np.unique(positions // ROW_GROUP, return_inverse=True)
        read = self._file().read_row_groups(groups.tolist(), use_threads=len(groups) > FEW_GROUPS)
        return read.take(inverse * ROW_GROUP + positions % ROW_GROUP)

    def _explain(self, pair: Mapping[str, Any]) -> Evidence:
        fields = []
        for index, field in enumerate(self.spec.fields):
            level, shared = Level(pair[f"level_{index}"]), pair[f"shared_{index}"]
            sentence = _capitalise(_phrase(field, level)) + _commonness(level, shared, "; {:,} records share it")
            fields.append(FieldEvidence(field.label, pair[f"weight_{index}"], MEANINGS[level].agrees, sentence))
        weight = pair["context"]
        sentence = "Other rows change little"
        if pair["route"] != Route.DIRECT:
            sentence = ROUTES[pair["route"]]
        elif weight >= NOTABLE_WEIGHT:
            sentence = "No other row fits as well"
        elif weight <= -NOTABLE_WEIGHT:
            sentence = "Other parties in these files can look this alike"
            if pair["probability"] >= SURE:
                sentence = "Relatives and neighbours also share details, so the fields count for less than their sum"
        context = FieldEvidence("Other rows", weight, weight > 0, sentence)
        return Evidence(pair["probability"], self.prior, tuple(fields), context, self._sentence(pair))

    def _sentence(self, pair: Mapping[str, Any]) -> str:
        found = [
            (field, Level(pair[f"level_{index}"]), pair[f"shared_{index}"])
            for index, field in enumerate(self.spec.fields)
            if pair[f"level_{index}"] not in (Level.BLANK, Level.ADDRESS_REPEATED)
        ]
        agreeing = [(level, shared) for _, level, shared in found if MEANINGS[level].agrees]
        only_name = len(agreeing) == 1 and any(
            field.kind == "name" and level in (Level.PERSON_SAME, Level.WORDS_SAME) for field, level, _ in found
        )
        if only_name:
            sentence = "Name only" + _commonness(*agreeing[0], "; {:,} records share it")
        else:
            several = sum(field.kind == "address" for field in self.spec.fields) > 1
            sentence = ", ".join(
                (_which_address(field, level) if several and field.kind == "address" else _phrase(field, level))
                + (_commonness(level, shared, " (shared by {:,} records)") if field.kind == "address" else "")
                for field, level, shared in sorted(
                    found, key=lambda each: each[0].kind != "name" and not AGREES[each[1]]
                )
            )
        parts = [_capitalise(sentence), ROUTES.get(pair["route"], "")]
        return ". ".join(part for part in parts if part)


def _phrase(field: Field, level: Level) -> str:
    return MEANINGS[level].phrase.format(noun=field.label if field.kind in ("identifier", "text") else field.kind)


@lru_cache
def _which_address(field: Field, level: Level) -> str:
    """“same rental address” or “same unit at the rental address”, for a column such as rental_address."""
    words = [word for word in field.left[0].lower().replace("_", " ").split() if word not in ("address", "addr")]
    name, phrase = " ".join([*words, "address"]), _phrase(field, level)
    if level == Level.ADDRESS_CROSSED:
        return f"{name} {phrase}"
    return phrase.replace("address", name) if "address" in phrase else f"{phrase} at the {name}"


def _commonness(level: Level, shared: int, template: str) -> str:
    return template.format(shared) if MEANINGS[level].agrees and shared >= MANY_SHARE else ""


def _capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]
