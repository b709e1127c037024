"""Verdicts that link nothing in a run, with what has become of their rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from investigations.models import Reading, Verdict
from investigations.pipeline import Recipe, StoredRun, find_rows, link_names, row_names
from investigations.pipeline.renaming import keeps_name
from investigations.selectors.stored import stored_table


@dataclass(frozen=True)
class JudgedRow:
    """`name_now` is None if the row has gone."""

    file_name: str
    key: str
    name_then: str
    name_now: str | None

    @property
    def is_gone(self) -> bool:
        return self.name_now is None

    @property
    def is_renamed(self) -> bool:
        return self.name_now is not None and not keeps_name(self.name_then, self.name_now)


@dataclass(frozen=True)
class Suspended:
    """`leads` has the name, by id, of each lead that holds one of the rows today.

    `is_linked` is False once the list is no longer checked against the verdict's dataset.
    """

    verdict: Verdict
    rows: tuple[JudgedRow, JudgedRow]
    leads: dict[str, str]
    is_linked: bool

    @property
    def can_be_renewed(self) -> bool:
        return self.is_linked and not any(row.is_gone for row in self.rows)


def describe(run: StoredRun, readings: Mapping[str, Reading], verdicts: Sequence[Verdict]) -> list[Suspended]:
    """Makes no query, and searches each file once."""
    if not verdicts:
        return []
    primary, linked = run.recipe.primary, link_names(run.recipe)
    keys: dict[str, set[str]] = {primary: {verdict.left_key for verdict in verdicts}}
    for verdict in verdicts:
        keys.setdefault(verdict.dataset, set()).add(verdict.right_key)
    names = {name: _names(run.recipe, name, readings[name], list(keys[name])) for name in keys.keys() & readings.keys()}
    positions = dict(zip(keys[primary], run.locate(list(keys[primary])).tolist(), strict=True))

    def row(dataset: str, key: str, name_then: str) -> JudgedRow:
        if dataset not in names:
            return JudgedRow(dataset, key, name_then, None)
        return JudgedRow(readings[dataset].dataset.file_name, key, name_then, names[dataset].get(key))

    def leads(verdict: Verdict) -> dict[str, str]:
        held = [positions[key] for key in primary_keys(verdict)]
        return {run.ids[at].as_py(): run.titles[at].as_py() or "" for at in held if at >= 0}

    return [
        Suspended(
            one,
            (row(primary, one.left_key, one.left_name), row(one.dataset, one.right_key, one.right_name)),
            leads(one),
            is_linked=one.dataset in linked,
        )
        for one in verdicts
    ]


def primary_keys(verdict: Verdict) -> list[str]:
    return [verdict.left_key, verdict.right_key] if verdict.dataset == verdict.primary else [verdict.left_key]


def _names(recipe: Recipe, dataset: str, reading: Reading, keys: Sequence[str]) -> dict[str, str]:
    """Today's name for each key that the file still has."""
    table = stored_table(reading.folder)
    rows = find_rows(table, recipe.datasets[dataset].key, keys)
    found = [key for key, row in zip(keys, rows, strict=True) if row >= 0]
    return dict(zip(found, row_names(recipe, dataset, {dataset: table}, rows[rows >= 0]), strict=True))
