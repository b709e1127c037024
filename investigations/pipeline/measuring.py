"""Applies a recipe's filters and computes its measures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from investigations.pipeline.automatic import all_measures
from investigations.pipeline.measures import BaseMeasure
from investigations.pipeline.members import Leads
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.scope import Fitted, Scope, Tables
from scoring.measures.categories import Positions


@dataclass(frozen=True)
class Filtered:
    """`dropped` counts, for each filter, the leads that it dropped and no earlier filter had."""

    kept: Positions
    dropped: Sequence[int]
    measures: Sequence[BaseMeasure]
    scope: Scope


def apply_filters(recipe: Recipe, tables: Tables, leads: Leads, fitted: Fitted) -> Filtered:
    """Filters look at all leads. The scope holds only those that remain, so a dropped lead is nobody's peer."""
    measures = all_measures(recipe, tables)
    everyone = Scope(recipe, tables, leads, measures, fitted)
    remaining = np.ones(leads.size, dtype=bool)
    dropped = []
    for rule in recipe.filters:
        caught = everyone.dropped_by(rule) & remaining
        dropped.append(int(caught.sum()))
        remaining &= ~caught
    kept = np.flatnonzero(remaining)
    scope = everyone if remaining.all() else Scope(recipe, tables, leads.select(kept), measures, fitted)
    return Filtered(kept, dropped, measures, scope)
