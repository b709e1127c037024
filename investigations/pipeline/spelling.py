"""Fits a recipe to files whose headers are spelled another way: "Parcel Id" for "parcel_id"."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from investigations.pipeline.automatic import all_measures
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.scope import Tables


def plain_header(name: str) -> str:
    return re.sub(r"[\s_.-]+", "", name.casefold())


def spellings(names: Sequence[str]) -> dict[str, str]:
    """Each header by its plain form, unless two share one."""
    uses = Counter(map(plain_header, names))
    return {plain_header(name): name for name in names if uses[plain_header(name)] == 1}


def respelled(recipe: Recipe, tables: Tables) -> Recipe:
    """The recipe with each column that is missing replaced by the only one that differs in case and spacing alone."""
    data = recipe.model_dump()
    measures = [measure.name for measure in all_measures(recipe, tables)]

    def mend(part: dict[str, Any], settings: Iterable[str], dataset: str, others: Iterable[str] = ()) -> None:
        names = tables[dataset].names if dataset in tables else []
        known, today = {*names, *others}, spellings(names)

        def spelled(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(spelled, value))
            return value if value is None or value in known else today.get(plain_header(value), value)

        part.update({setting: spelled(part[setting]) for setting in settings if setting in part})

    mend(data, ["title"], recipe.primary)
    for name, dataset in data["datasets"].items():
        mend(dataset, ["key"], name)
    for link in data["links"]:
        for field in link["fields"]:
            mend(field, ["left"], recipe.primary)
            mend(field, ["right"], link["dataset"])
    for measure, settings in zip(recipe.measures, data["measures"], strict=True):
        dataset = settings.get("dataset", recipe.primary)
        mend(settings, measure.input_settings, recipe.primary, measures[: measures.index(measure.name)])
        mend(settings, ["column", "columns"], dataset)
        for condition in settings.get("where", ()):
            mend(condition, ["column"], recipe.primary if condition["of_primary"] else dataset)
    for rule in data["filters"]:
        mend(rule, ["of"], recipe.primary, measures)
    return recipe.changed(**data)
