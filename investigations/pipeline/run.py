"""Makes a run: the leads that a recipe finds in its tables, with their ids and measures, ready to be ranked."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from investigations.pipeline.captions import caption
from investigations.pipeline.checking import check_recipe, ranker_options
from investigations.pipeline.files import write_columns, write_json
from investigations.pipeline.fingerprints import hash_contents
from investigations.pipeline.grouping import Grouped, group_rows
from investigations.pipeline.hashing import Hashes, hash_texts
from investigations.pipeline.identity import Ledger, id_texts, identify, look_up
from investigations.pipeline.keys import row_keys
from investigations.pipeline.measures import Fill
from investigations.pipeline.measuring import Filtered, apply_filters
from investigations.pipeline.members import Leads
from investigations.pipeline.nearby import near_misses
from investigations.pipeline.progress import Progress, part_of
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.schema import RecipeError
from investigations.pipeline.scope import NOTHING_FITTED, Fitted, Scope, Tables
from investigations.pipeline.search import write_index
from investigations.pipeline.stored_run import MeasureInfo, StoredRun
from investigations.pipeline.suggest import completed, naming_columns
from investigations.pipeline.values import Values
from investigations.pipeline.verdicts import KeyedVerdict
from scoring.measures.categories import Positions
from scoring.ranker import Ranker


def build_run(
    recipe: Recipe,
    tables: Tables,
    link_sets: Mapping[str, Path],
    verdicts: Sequence[KeyedVerdict],
    folder: Path,
    previous: StoredRun | None = None,
    progress: Progress | None = None,
    fitted: Fitted = NOTHING_FITTED,
) -> StoredRun:
    report = part_of(progress, 0, 1)
    report(0, "Gathering each lead’s rows")
    check_recipe(recipe, tables)
    recipe = completed(recipe, tables)
    grouped = group_rows(recipe, tables, link_sets, verdicts)
    report(0.1, "Applying the filters")
    filtered = apply_filters(recipe, tables, grouped.leads, fitted)
    _refuse_if_empty(recipe, filtered)
    ranked = len(filtered.kept)
    leads = grouped.leads.select(
        np.concatenate([filtered.kept, np.delete(np.arange(grouped.leads.size), filtered.kept)])
    )
    folder.mkdir(parents=True, exist_ok=True)

    report(0.15, "Recognising leads from earlier runs")
    with ThreadPoolExecutor(1) as pool:  # The two halves take about as long as each other.
        indexing = pool.submit(write_index, folder / "search.arrow", _searchable(filtered.scope, grouped), ranked)
        _write_members(folder, leads, grouped)
        manifest = _write_leads(folder, recipe, tables, leads, grouped, ranked, previous)
        report(0.3, "Indexing names and addresses")
        indexing.result()
    measures, frame = _write_measures(folder, filtered, part_of(progress, 0.4, 0.55))
    summary = _summary(recipe, tables, leads, filtered) | {
        "new_leads": manifest.pop("new_leads"),
        "lost_verdicts": [asdict(verdict) for verdict in grouped.lost_verdicts],
    }
    del filtered, grouped, leads  # The ranker needs the room.
    options = ranker_options(recipe, list(frame.columns))
    Ranker(frame, recipe.seed, options, part_of(progress, 0.55, 1)).save(folder / "ranker")
    write_json(
        folder / "run.json",
        {"recipe": recipe.model_dump(mode="json"), "measures": measures, "summary": summary, **manifest},
    )
    return StoredRun(folder, link_sets)


def _refuse_if_empty(recipe: Recipe, filtered: Filtered) -> None:
    if not len(filtered.kept) + sum(filtered.dropped):
        raise RecipeError(f"{recipe.primary} has no rows, so there are no leads.")
    if not any(measure.ranked for measure in filtered.measures):
        raise RecipeError(
            f"There is nothing to rank {recipe.primary} by. Add a measure, or link it to another dataset."
        )
    if len(filtered.kept):
        return
    counts = "; ".join(
        f"“{rule.describe()}” drops {count:,}" for rule, count in zip(recipe.filters, filtered.dropped, strict=True)
    )
    raise RecipeError(f"The filters leave no leads to rank: {counts}. Loosen or remove a filter.")


def _write_members(folder: Path, leads: Leads, grouped: Grouped) -> None:
    primary_keys = next(iter(grouped.keys.values()))
    for number, (dataset, members) in enumerate(leads.members.items()):
        keys, files = grouped.keys[dataset], {"members": members}
        if dataset in leads.links:
            files["near"] = near_misses(leads, dataset)
            write_columns(folder / f"keys-{number}.arrow", {"row": keys.rows, "key": keys.texts_of(keys.rows)})
        for name, rows in files.items():
            columns = {
                "position": rows.lead,
                "row": rows.row,
                "key": keys.texts_of(rows.row),
                "primary_row": rows.primary_row,
                "primary_key": primary_keys.texts_of(rows.primary_row),
                "probability": pa.array(rows.probability, from_pandas=True),
                "pair": rows.pair,
            }
            write_columns(folder / f"{name}-{number}.arrow", columns)
    every = np.arange(leads.size + 1)
    write_columns(
        folder / "starts.arrow", {name: np.searchsorted(rows.lead, every) for name, rows in leads.members.items()}
    )


def _write_leads(
    folder: Path,
    recipe: Recipe,
    tables: Tables,
    leads: Leads,
    grouped: Grouped,
    ranked: int,
    previous: StoredRun | None,
) -> dict[str, Any]:
    """Write ids, titles and fingerprints, and return what the next run needs to know of this one."""
    earlier = previous.manifest if previous is not None else {}
    hashes = {dataset: grouped.keys[dataset].hashes_of(members.row) for dataset, members in leads.members.items()}
    contents = hash_contents(tables, leads, hashes, earlier.get("columns", {}))
    before = Ledger.empty() if previous is None else _ledger_of(previous, recipe, tables, leads, hashes[recipe.primary])
    same_file = contents.primary_file == earlier.get("primary_file")
    identities = identify(hashes[recipe.primary], leads.primary.lead, before, same_file=same_file)
    identities.ledger.save(folder)

    fingerprints = contents.whole.copy()
    if previous is not None:
        old = {name: previous.file("leads")[name].to_numpy() for name in ("number", "contents", "fingerprint")}
        was = look_up(old["number"], identities.ids)
        unchanged = (was >= 0) & (old["contents"][was] == contents.comparable)
        fingerprints[unchanged] = old["fingerprint"][was[unchanged]]

    keys = grouped.keys[recipe.primary].texts_of(leads.primary.row[leads.starts])
    scope, naming = Scope(recipe, tables, leads, ()), naming_columns(recipe, tables)
    columns = {
        "id": id_texts(identities.ids),
        "number": identities.ids,
        "key": keys,
        "title": pc.coalesce(caption(scope, naming.title), keys),
        "subtitle": caption(scope, naming.subtitle).fill_null(""),
        "is_new": identities.is_new,
        "contents": contents.whole,
        "fingerprint": fingerprints,
    }
    write_columns(folder / "leads.arrow", columns)
    ids = np.concatenate([identities.ids, identities.redirected_ids])
    positions = np.concatenate([np.arange(leads.size), identities.redirected_to])
    listed = np.flatnonzero(positions < ranked)
    listed = listed[np.argsort(ids[listed])]
    write_columns(folder / "ids.arrow", {"id": id_texts(ids[listed]), "position": positions[listed]})
    new_leads = int(identities.is_new[:ranked].sum())
    return {"columns": contents.columns, "primary_file": contents.primary_file, "new_leads": new_leads}


def _ledger_of(previous: StoredRun, recipe: Recipe, tables: Tables, leads: Leads, hashes: Hashes) -> Ledger:
    """The previous ledger. If the recipe now has other key columns, rows are recognised once more by the old ones."""
    ledger, table = Ledger.load(previous.folder), tables[recipe.primary]
    old_key = previous.recipe.datasets[previous.recipe.primary].key
    if old_key == recipe.datasets[recipe.primary].key or not {column.name for column in table.columns} >= set(old_key):
        return ledger
    old_hashes = hash_texts(row_keys(table, old_key, leads.primary.row))

    def renamed(keys: Hashes) -> Hashes:
        row = look_up(old_hashes, keys)
        return np.where(row >= 0, hashes[row], keys)

    return replace(ledger, key=renamed(ledger.key), retired_key=renamed(ledger.retired_key))


def _searchable(scope: Scope, grouped: Grouped) -> Iterator[tuple[Positions, pa.Array]]:
    recipe = scope.recipe
    for dataset in recipe.used_datasets:
        rows, columns = scope.rows(dataset), recipe.match_columns(dataset)
        if dataset == recipe.primary:
            columns += naming_columns(recipe, scope.tables).searched
        yield rows.leads, grouped.keys[dataset].texts_of(rows.rows)
        for column in dict.fromkeys(columns):
            yield rows.leads, rows.text(column)


def _write_measures(folder: Path, filtered: Filtered, report: Progress) -> tuple[list[dict[str, Any]], pd.DataFrame]:
    ranked = [measure for measure in filtered.measures if measure.ranked]
    infos, stored, frame = [], {}, {}
    for number, measure in enumerate(ranked):
        report(number / len(ranked), "Working out the measures")
        values = filtered.scope.value(measure.name)
        info = MeasureInfo(
            f"m{number}",
            measure.name,
            "number" if values.kind == "number" else "category",
            measure.describe(),
            _found(values),
            values.unit,
        )
        infos.append(asdict(info))
        stored[info.id] = values.data
        frame[info.name] = values.data if values.kind == "number" else pd.array(values.data, dtype="str")
        if values.filled is not None:
            stored[f"{info.id} filled"] = values.filled.view(np.uint8)
    stored["filled"] = _filled_inputs(filtered)
    write_columns(folder / "measures.arrow", stored)
    return infos, pd.DataFrame(frame, copy=False)


def _found(values: Values) -> dict[str, float | None]:
    known = values.to_arrow().drop_null()
    found = {"blank": len(values.data) - len(known), "filled": 0 if values.filled is None else int(values.filled.sum())}
    if values.kind == "category":
        return {**found, "categories": len(known.unique())}
    return {**found, "lowest": pc.min(known).as_py(), "highest": pc.max(known).as_py()}


def _filled_inputs(filtered: Filtered) -> pa.Array:
    """For each lead, the names of the values that it was given from its peers."""
    names = pa.nulls(filtered.scope.size, pa.string())
    for measure in filtered.measures:
        if isinstance(measure, Fill):
            longer = pc.coalesce(pc.binary_join_element_wise(names, measure.of, ", "), measure.of)
            names = pc.if_else(filtered.scope.value(measure.name).filled, longer, names)
    return names


def _summary(recipe: Recipe, tables: Tables, leads: Leads, filtered: Filtered) -> dict[str, Any]:
    primary_rows, datasets = len(leads.primary.row), {}
    for dataset in recipe.linked_datasets:
        members = leads.members[dataset]
        matched = int(np.isin(leads.primary.lead, members.lead).sum())
        datasets[dataset] = {
            "rows": len(tables[dataset]),
            "linked_rows": int(np.count_nonzero(np.bincount(members.row))),
            "matched": matched,
            "unmatched": primary_rows - matched,
            "matched_leads": int(np.count_nonzero(np.bincount(members.lead))),
        }
    return {
        "leads": len(filtered.kept),
        "dropped": sum(filtered.dropped),
        "primary_rows": primary_rows,
        "filters": [
            {"description": rule.describe(), "dropped": count}
            for rule, count in zip(recipe.filters, filtered.dropped, strict=True)
        ],
        "datasets": datasets,
    }
