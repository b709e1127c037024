"""Ranked leads as tables: one row a lead, or one row a record."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.pipeline.ranking import StoredRanking
from investigations.pipeline.scope import Tables
from investigations.pipeline.stored_run import StoredRun
from investigations.pipeline.verdicts import KeyedVerdict
from scoring.measures.categories import Positions, whole
from scoring.options import DETECTORS, UNUSUALNESS

Columns = list[tuple[str, Any]]
# A cell with more is not read, and a spreadsheet's cell has a limit. The table of records lists them all.
MATCHES_IN_A_CELL = 10
VERDICT_WORDS = {True: "A person said: same", False: "A person said: different"}


def lead_table(
    ranking: StoredRanking,
    tables: Tables,
    positions: Sequence[int] | Positions,
    extra: Mapping[str, Any] | None = None,
    verdicts: Sequence[KeyedVerdict] = (),
    kind: str = "csv",
) -> pa.Table:
    """One row a lead. `extra` has a value for each position, and `verdicts` may be newer than the run."""
    run, positions = ranking.run, np.asarray(positions, dtype=np.int64)
    primary = run.recipe.primary
    with ThreadPoolExecutor(1) as pool:  # Fetching the cells takes as long as wording the reasons.
        fetching = pool.submit(tables[primary].take_for, kind, run.first_rows(positions))
        columns = _lead_columns(ranking, positions, extra or {})
        reasons = run.ranker.top_reasons(ranking.model, positions)
    columns += zip(reasons.column_names, reasons.columns, strict=True)
    for dataset in run.recipe.used_datasets if run.recipe.links else ():
        columns.append((f"how {dataset} matched", _match_summaries(run, dataset, positions, verdicts)))
    for measure in run.measures:
        values = run.column(measure.id).take(positions)
        columns.append((measure.name, pa.array(values, from_pandas=True) if measure.kind == "number" else values))
    if run.filled_inputs.null_count < len(run):
        columns.append(("filled from peers", run.filled_inputs.take(positions)))
    for name, scores in run.ranker.detectors.items():
        title = f"{UNUSUALNESS}: {DETECTORS[str(name)].title}" if name != UNUSUALNESS else UNUSUALNESS
        columns.append((title, scores.to_numpy()[positions]))
    cells = fetching.result()
    return _table(columns + [(f"{primary}: {name}", cells[name]) for name in cells.column_names])


def record_table(
    ranking: StoredRanking,
    tables: Tables,
    positions: Sequence[int] | Positions,
    extra: Mapping[str, Any] | None = None,
    verdicts: Sequence[KeyedVerdict] = (),
    kind: str = "csv",
) -> pa.Table:
    """One row for each primary or linked record of these leads, with each dataset's cells in columns of their own."""
    run, positions = ranking.run, np.asarray(positions, dtype=np.int64)
    parts, places = [], []
    for dataset in run.recipe.used_datasets:
        members = run.members_in(dataset, positions)
        rows = members["row"].to_numpy()
        cells = tables[dataset].take_for(kind, rows)
        columns = [
            ("dataset", members["dataset"]),
            ("line", np.asarray(tables[dataset].lines, dtype=np.int64)[rows]),
            ("record", members["key"]),
            ("matched to", pc.if_else(_stands_alone(run, dataset, members), None, members["primary_key"])),
            ("probability", members["probability"]),
            ("how it matched", _how_matched(run, dataset, members)),
            ("verdict", _verdicts_on(run, dataset, members, verdicts)),
        ]
        parts.append(_table(columns + [(f"{dataset}: {name}", cells[name]) for name in cells.column_names]))
        places.append(np.repeat(np.arange(len(positions)), run.row_counts(dataset, positions)))
    place = np.concatenate(places)
    order = np.argsort(place, kind="stable")
    records = pa.concat_tables(parts, promote_options="default").take(order)
    leads = _table(_lead_columns(ranking, positions, extra or {})).take(place[order])
    return _table(pair for table in (leads, records) for pair in zip(table.column_names, table.columns, strict=True))


def _lead_columns(ranking: StoredRanking, positions: Positions, extra: Mapping[str, Any]) -> Columns:
    run = ranking.run
    return [
        ("id", run.ids.take(positions)),
        ("rank", ranking.ranks[positions]),
        ("score", ranking.scores[positions]),
        ("name", run.titles.take(positions)),
        *extra.items(),
        ("key", run.keys.take(positions)),
    ]


def _stands_alone(run: StoredRun, dataset: str, members: pa.Table) -> Any:
    """A lead's first row is not matched to anything."""
    return pc.and_(pc.equal(members["row"], members["primary_row"]), dataset == run.recipe.primary)


def _how_matched(run: StoredRun, dataset: str, members: pa.Table) -> pa.Array:
    pair = members["pair"].to_numpy()
    unpaired = "Joined by a shared record or a verdict" if dataset == run.recipe.primary else "Added by a person"
    sentences = whole(pc.if_else(_stands_alone(run, dataset, members), None, unpaired))
    if not (pair >= 0).any():
        return sentences
    return pc.replace_with_mask(sentences, pair >= 0, whole(run.links(dataset).sentences(pair[pair >= 0])))


def _verdicts_on(run: StoredRun, dataset: str, members: pa.Table, verdicts: Sequence[KeyedVerdict]) -> pa.Array:
    said = _by_lead_and_key(run, dataset, verdicts)
    judged = whole(pc.is_in(members["key"], value_set=pa.array([key for _, key in said], pa.string())))
    rows = members.filter(judged)
    words = [said.get(pair) for pair in zip(rows["position"].to_pylist(), rows["key"].to_pylist(), strict=True)]
    return pc.replace_with_mask(pa.nulls(len(members), pa.string()), judged, pa.array(words, pa.string()))


def _by_lead_and_key(run: StoredRun, dataset: str, verdicts: Sequence[KeyedVerdict]) -> dict[tuple[int, str], str]:
    verdicts = [verdict for verdict in verdicts if verdict.dataset == dataset]
    leads = run.locate([verdict.left_key for verdict in verdicts]).tolist() if verdicts else []
    return {(lead, each.right_key): VERDICT_WORDS[each.same] for lead, each in zip(leads, verdicts, strict=True)}


def _match_summaries(run: StoredRun, dataset: str, positions: Positions, verdicts: Sequence[KeyedVerdict]) -> pa.Array:
    """Each lead's rows and how they matched. Where not all fit, those judged and then the least likely are shown."""
    members, counts = run.members_in(dataset, positions), run.row_counts(dataset, positions)
    verdict = _verdicts_on(run, dataset, members, verdicts)
    probability = members["probability"].to_numpy()
    percent = pa.array(np.floor(100 * probability), from_pandas=True).cast(pa.string())
    how = _how_matched(run, dataset, members)
    how = pc.coalesce(verdict, pc.binary_join_element_wise(how, " (", percent, "%)", ""), how)
    lines = whole(pc.coalesce(pc.binary_join_element_wise(members["key"], how, ": "), members["key"]))
    place = np.repeat(np.arange(len(positions)), counts)
    order = np.lexsort((np.nan_to_num(probability), np.asarray(verdict.is_null()), place))
    shown = np.arange(len(place)) - (np.cumsum(counts) - counts)[place] < MATCHES_IN_A_CELL
    offsets = np.concatenate([[0], np.cumsum(np.minimum(counts, MATCHES_IN_A_CELL))]).astype(np.int32)
    listed = pc.binary_join(pa.ListArray.from_arrays(offsets, lines.take(order[shown])), " | ")
    more = pa.array(counts - MATCHES_IN_A_CELL, mask=counts <= MATCHES_IN_A_CELL).cast(pa.string())
    listed = pc.coalesce(pc.binary_join_element_wise(listed, " | and ", more, " more", ""), listed)
    return _with_added_rows(run, dataset, positions, members, verdicts, pc.if_else(counts > 0, listed, None))


def _with_added_rows(
    run: StoredRun,
    dataset: str,
    positions: Positions,
    members: pa.Table,
    verdicts: Sequence[KeyedVerdict],
    cells: pa.Array,
) -> pa.Array:
    """Also name the rows that a person has said are a lead's since the run was made."""
    said = {pair for pair, word in _by_lead_and_key(run, dataset, verdicts).items() if word == VERDICT_WORDS[True]}
    rows = members.filter(pc.is_in(members["key"], value_set=pa.array([key for _, key in said], pa.string())))
    added: dict[int, list[str]] = {}
    for lead, key in sorted(said - set(zip(rows["position"].to_pylist(), rows["key"].to_pylist(), strict=True))):
        added.setdefault(lead, []).append(f"{key}: {VERDICT_WORDS[True]} (not yet in the score)")
    touched = np.isin(positions, list(added))
    before = zip(positions[touched].tolist(), cells.filter(touched).to_pylist(), strict=True)
    after = [" | ".join(filter(None, [*added[lead], cell])) for lead, cell in before]
    return pc.replace_with_mask(cells, touched, pa.array(after, pa.string()))


def _table(columns: Iterable[tuple[str, Any]]) -> pa.Table:
    """A name that is taken, as by a measure called "score", gets a number."""
    named: dict[str, Any] = {}
    for wanted, values in columns:
        name, number = wanted, 1
        while name in named:
            number += 1
            name = f"{wanted} ({number})"
        named[name] = values
    return pa.table(named)
