"""The recipe's measures and filters, what the last run made of them, and previews of new ones."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from investigations.errors import NotFound
from investigations.models import Membership
from investigations.pipeline import STARTERS, Filter, Recipe, StoredRun, all_measures, check_recipe, preview
from investigations.pipeline.automatic import described
from investigations.pipeline.checking import examine
from investigations.pipeline.editing import with_filter, with_measure
from investigations.pipeline.measures import BaseMeasure
from investigations.pipeline.scope import Fitted
from investigations.pipeline.starters import Starter
from investigations.pipeline.values import Kind
from investigations.selectors import recipes, studies
from investigations.selectors.classifiers import model_files
from investigations.selectors.stored import run_readings, stored_run


@dataclass(frozen=True)
class ListedMeasure:
    """`found` is what the current ranking's run found, if it had this measure."""

    id: str
    name: str
    description: str
    gives: Kind | None
    automatic: bool
    left_out: bool
    fault: str | None
    found: Mapping[str, Any] | None
    unit: str
    settings: BaseMeasure


@dataclass(frozen=True)
class ListedFilter:
    id: str
    description: str
    fault: str | None
    dropped: int | None
    settings: Filter


class Measures:
    """An investigation's recipe, beside today's tables."""

    def __init__(self, member: Membership, recipe: Recipe | None = None) -> None:
        self.member, self.recipe = member, recipe or recipes.for_editing(member) or recipes.required(member)
        self._readings = recipes.readings(member, self.recipe)
        self.tables = recipes.tables(self._readings)

    @cached_property
    def run(self) -> StoredRun | None:
        ranking = self.member.investigation.ranking
        return None if ranking is None else stored_run(ranking.run)

    @cached_property
    def measures(self) -> list[ListedMeasure]:
        kinds, faults = self._examined
        found = {(info.name, info.description): info for info in (self.run.measures if self.run else ())}
        return [
            ListedMeasure(
                id=_short_id(measure.name),
                name=measure.name,
                description=described(measure, self.recipe),
                gives=kinds.get(measure.name),
                automatic=measure not in self.recipe.measures,
                left_out=measure.name in self.recipe.ranking.left_out,
                fault=faults.get(measure),
                found=info.found if (info := found.get((measure.name, measure.describe()))) else None,
                unit=info.unit if info else "",
                settings=measure,
            )
            for measure in all_measures(self.recipe, self.tables)
        ]

    @cached_property
    def filters(self) -> list[ListedFilter]:
        dropped = {rule["description"]: rule["dropped"] for rule in (self.run.summary["filters"] if self.run else ())}
        faults = self._examined[1]
        return [
            ListedFilter(
                _short_id(rule.describe()), rule.describe(), faults.get(rule), dropped.get(rule.describe()), rule
            )
            for rule in self.recipe.filters
        ]

    def measure(self, measure_id: str) -> BaseMeasure:
        for listed in self.measures:
            if listed.id == measure_id:
                return listed.settings
        raise NotFound("There is no such measure. A colleague may have renamed or removed it.")

    def filter(self, filter_id: str) -> Filter:
        for listed in self.filters:
            if listed.id == filter_id:
                return listed.settings
        raise NotFound("There is no such filter. A colleague may have changed or removed it.")

    def with_measure(self, measure: BaseMeasure, replacing: str | None) -> Recipe:
        return with_measure(self.recipe, self.tables, measure, self.measure(replacing).name if replacing else None)

    def with_filter(self, rule: Filter, replacing: str | None) -> Recipe:
        return with_filter(self.recipe, rule, self.filter(replacing) if replacing else None)

    def preview_measure(self, measure: BaseMeasure, replacing: str | None = None) -> preview.Preview | None:
        """None while the recipe's matches have not been found."""
        recipe = self._checked(self.with_measure(measure, replacing))
        if recipe.links and self._linked_run is None:
            return None
        return preview.preview_measure(recipe, self.tables, measure.name, self._linked_run, self._fitted)

    def preview_filter(self, rule: Filter, replacing: str | None = None) -> preview.FilterPreview | None:
        recipe = self._checked(self.with_filter(rule, replacing))
        if recipe.links and self._linked_run is None:
            return None
        return preview.preview_filter(recipe, self.tables, recipe.filters.index(rule), self._linked_run, self._fitted)

    def _checked(self, changed: Recipe) -> Recipe:
        check_recipe(changed, self.tables, self.recipe)
        return changed

    @cached_property
    def _examined(self) -> tuple[dict[str, Kind], dict[BaseMeasure | Filter, str]]:
        return examine(self.recipe, self.tables)

    @cached_property
    def _fitted(self) -> Fitted:
        return {**studies.fitted(self.member, self.recipe, self._readings), **model_files(self.member, self.recipe)}

    @cached_property
    def _linked_run(self) -> StoredRun | None:
        """The current run, if its links are those of today's files and match fields."""
        ranking = self.member.investigation.ranking
        if not self.recipe.links or ranking is None or run_readings(ranking.run) != self._readings:
            return None
        run = stored_run(ranking.run)
        then, now = ([each.primary, *(link.fields for link in each.links)] for each in (run.recipe, self.recipe))
        return run if then == now else None


def starter(name: str) -> Starter:
    if name not in STARTERS:
        raise NotFound(f"There is no such starter recipe. There are: {', '.join(STARTERS)}.")
    return STARTERS[name]


def _short_id(text: str) -> str:
    """Fit for an address, and unchanged when a colleague adds or removes another."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]
