"""The fact-check packet: all that a checker needs to trace a lead to its rows and to make the ranking again."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

import pyarrow as pa
from django.template.loader import render_to_string

from investigations import access, files
from investigations.models import Role
from investigations.pipeline import Recipe, recipe_toml
from investigations.selectors import exports
from investigations.selectors.history import events
from investigations.selectors.leads import Leads, Positions
from investigations.selectors.stored import run_readings
from investigations.selectors.verdicts import verdicts

ANSWERS = {True: "same", False: "different", None: "withdrawn"}
EXPORTS = {"leads.csv": exports.Layout(notes=True, labellers=True), "records.csv": exports.Layout(records=True)}


def contents(
    leads: Leads, positions: Positions, link_prefix: str
) -> Iterator[tuple[str, str | bytes | pa.Table | Iterator[pa.Table]]]:
    """Each file's name, and its text or table."""
    access.require(leads.member, Role.EDITOR)
    run, ranking = leads.run, leads.ranking
    originals = {name: reading.dataset for name, reading in run_readings(ranking.run).items()}
    uses = Counter(dataset.file_name for dataset in originals.values())
    file_names = {
        name: dataset.file_name if uses[dataset.file_name] == 1 else f"{name}-{dataset.file_name}"
        for name, dataset in originals.items()
    }
    yield "README.txt", render_to_string("packet.txt", {"leads": leads, "count": len(positions), "files": file_names})
    for name, layout in EXPORTS.items():
        yield name, exports.export(leads, positions, layout, link_prefix)
    yield "history.csv", _history(leads, positions)
    yield "checksums.txt", "".join(f"{originals[name].checksum}  {file}\n" for name, file in file_names.items())
    yield "recipe.toml", recipe_toml(_recipe(leads, file_names))
    yield "model.json", json.dumps({"model": leads.stored.model.to_json(), **leads.stored.summary}, indent=1)
    for name in dict.fromkeys(measure.model for measure in run.recipe.learned_measures):
        yield name, (files.local(ranking.run.folder) / name).read_bytes()
    labels = leads.stored.labels
    yield "labels.csv", pa.table({"key": run.keys.take(labels.index.to_numpy()), "label": labels.to_numpy()})
    seen = verdicts(leads.member, run.recipe.primary, ranking.run.verdict_count).within(run).keyed
    rows = [
        (one.dataset, one.left_key, one.right_key, ANSWERS[one.same], one.left_name, one.right_name) for one in seen
    ]
    yield "verdicts.csv", _texts(["dataset", "left_key", "right_key", "same", "left_name", "right_name"], rows)


def _recipe(leads: Leads, file_names: dict[str, str]) -> Recipe:
    recipe, kind = leads.run.recipe, leads.ranking.kind
    datasets = {name: recipe.datasets[name].model_copy(update={"file": file}) for name, file in file_names.items()}
    # The choice of model may have changed since the run, and with no labels it made no difference.
    ranking = recipe.ranking.model_copy(update={"model": kind} if leads.ranking.label_count else {})
    audit = leads.ranking.audits.last()
    return recipe.changed(datasets=datasets, ranking=ranking, audit={"marks": audit.marks if audit else {}})


def _history(leads: Leads, positions: Positions) -> pa.Table:
    run, wanted = leads.run, set(positions.tolist())
    placed = {
        pk: place.position for pk, place in leads.decisions.ledger.places.items() if place and place.position in wanted
    }
    story = [
        (event.at, placed[event.snapshot_id], event.author, event.text, event.detail)
        for event in events(leads.member, placed, all_labels=True)
    ]
    given = [one for one in leads.verdicts.given if one.primary == run.recipe.primary]
    for one, position in zip(given, run.locate([one.left_key for one in given]).tolist(), strict=True):
        if position in wanted:
            pair = f"{one.primary} {one.left_key} and {one.dataset} {one.right_key}"
            story.append((one.created_at, position, one.author, f"verdict: {ANSWERS[one.same]}", pair))
    rows = [
        (
            at.isoformat(timespec="seconds"),
            str(run.ids[position]),
            run.titles[position].as_py(),
            str(author),
            text,
            detail,
        )
        for at, position, author, text, detail in sorted(story, key=lambda entry: entry[0])
    ]
    return _texts(["time", "id", "name", "who", "what", "detail"], rows)


def _texts(names: Sequence[str], rows: Sequence[Sequence[str | None]]) -> pa.Table:
    return pa.table({name: pa.array([row[place] for row in rows], pa.string()) for place, name in enumerate(names)})
