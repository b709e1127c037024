"""A quick look at what one measure or filter would give, before any run is made with it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.pipeline.measures import Summary
from investigations.pipeline.measuring import apply_filters
from investigations.pipeline.members import Leads, Members
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.scope import NOTHING_FITTED, Fitted, Scope, Tables
from investigations.pipeline.stored_run import StoredRun
from investigations.pipeline.suggest import naming_columns
from investigations.pipeline.values import Kind, Values
from scoring.measures.categories import Positions
from scoring.measures.conditions import text_passes

# Few enough to answer while someone types. Peer groups are smaller in a sample, so its figures are rough.
MOST_LEADS = 50_000
EXAMPLES = 5
BARS = 8


@dataclass(frozen=True)
class Preview:
    """`bars` count the leads by value or range, and `examples` are titles and values of the highest or first leads."""

    kind: Kind
    leads: int
    of_leads: int
    blank: int
    filled: int
    bars: tuple[tuple[str, int], ...]
    examples: tuple[tuple[str, str], ...]
    cautions: tuple[str, ...]


@dataclass(frozen=True)
class FilterPreview:
    leads: int
    of_leads: int
    dropped: int
    examples: tuple[str, ...]


def preview_measure(
    recipe: Recipe, tables: Tables, name: str, run: StoredRun | None, fitted: Fitted = NOTHING_FITTED
) -> Preview:
    """`run` must come from the same tables and links as the recipe. A recipe with no links needs none."""
    leads, total = _sample(recipe, tables, run)
    scope = apply_filters(recipe, tables, leads, fitted).scope
    values = scope.value(name)
    known = np.flatnonzero(values.to_arrow().is_valid())
    shown = known if values.kind == "category" else known[np.argsort(-values.data[known], kind="stable")]
    examples = zip(_titles(scope, shown[:EXAMPLES]), _written(values, shown[:EXAMPLES]), strict=True)
    return Preview(
        kind=values.kind,
        leads=scope.size,
        of_leads=round(total * scope.size / max(leads.size, 1)),
        blank=scope.size - len(known),
        filled=0 if values.filled is None else int(values.filled.sum()),
        bars=_bars(values, known),
        examples=tuple(examples),
        cautions=tuple(_passed_over(scope, name)),
    )


def preview_filter(
    recipe: Recipe, tables: Tables, number: int, run: StoredRun | None, fitted: Fitted = NOTHING_FITTED
) -> FilterPreview:
    """What one of the recipe's filters drops, of the leads that the earlier ones leave."""
    leads, total = _sample(recipe, tables, run)
    before, after = (
        apply_filters(recipe.model_copy(update={"filters": recipe.filters[:count]}), tables, leads, fitted).kept
        for count in (number, number + 1)
    )
    dropped = np.setdiff1d(before, after)
    titles = _titles(Scope(recipe, tables, leads, ()), dropped[:EXAMPLES])
    return FilterPreview(len(before), round(total * len(before) / max(leads.size, 1)), len(dropped), tuple(titles))


def _passed_over(scope: Scope, name: str) -> Iterator[str]:
    """The test "is HS" misses "HS, OV65", and the count that results looks as plausible as the right one."""
    for measure in scope.recipe.measures:
        if measure.name != name or not isinstance(measure, Summary):
            continue
        for condition in measure.where:
            rows = scope.rows(scope.recipe.primary if condition.of_primary else measure.dataset)
            if condition.test != "is" or rows.table.column(condition.column).type != "text":
                continue
            texts, wanted = rows.text(condition.column), condition.wanted
            missed = texts.filter(text_passes("has_word", texts, wanted) & ~text_passes("is", texts, wanted))
            if len(missed):
                yield (
                    f"“{condition.describe()}” leaves out cells that say more, such as “{missed[0].as_py()}” "
                    f"({len(missed):,} in all). To take those too, choose “has the word”."
                )


def _sample(recipe: Recipe, tables: Tables, run: StoredRun | None) -> tuple[Leads, int]:
    total = len(tables[recipe.primary]) if run is None else run.all_leads.size
    chosen = np.linspace(0, total - 1, min(total, MOST_LEADS)).round().astype(np.int64)
    if run is not None:
        return run.all_leads.select(chosen), total
    rows = Members(np.arange(len(chosen)), chosen, chosen, np.full(len(chosen), -1), np.full(len(chosen), np.nan))
    return Leads(len(chosen), {recipe.primary: rows}, {}), total


def _titles(scope: Scope, leads: Positions) -> list[str]:
    rows, table = scope.leads.primary.row[scope.leads.starts[leads]], scope.tables[scope.recipe.primary]
    columns = naming_columns(scope.recipe, scope.tables).title
    names = [" ".join(filter(None, (cells[name] for name in columns))) for cells in table.take(rows).to_pylist()]
    return [name or f"Line {table.lines[row]}" for name, row in zip(names, rows, strict=True)]


def _written(values: Values, leads: Positions) -> list[str]:
    if values.kind != "number":
        return [str(value) for value in values.to_arrow().take(leads).to_pylist()]
    return [f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" for value in values.data[leads]]


def _bars(values: Values, known: Positions) -> tuple[tuple[str, int], ...]:
    if values.kind == "category":
        counts = pa.Table.from_struct_array(pc.value_counts(values.data.drop_null()))
        counts = counts.sort_by([("counts", "descending"), ("values", "ascending")])
        bars = list(zip(counts["values"].to_pylist(), counts["counts"].to_pylist(), strict=True))
        rest = bars[BARS - 1 :]
        return tuple(
            bars if len(bars) <= BARS else [*bars[: BARS - 1], (f"{len(rest):,} others", sum(n for _, n in rest))]
        )
    ordered = known[np.argsort(values.data[known])]
    numbers = values.data[ordered]
    steps = np.unique(numbers)
    if len(steps) > BARS:
        # Amounts have long tails, so equal steps would put nearly every lead in the first bar.
        scale = np.median(np.abs(steps[steps != 0]))
        low, high = np.arcsinh(numbers[[0, -1]] / scale)
        steps = scale * np.sinh(np.linspace(low, high, BARS, endpoint=False))
    starts = np.unique(np.searchsorted(numbers, steps[1:]))
    # None at all is another matter than a few, so zero has a bar of its own.
    zeros = np.searchsorted(numbers, [0, np.nextafter(0, 1)]).tolist() if 0 in numbers else []
    bounds = np.unique([0, *starts, *zeros, len(numbers)])
    lows, highs = _written(values, ordered[bounds[:-1]]), _written(values, ordered[bounds[1:] - 1])
    labels = [low if low == high else f"{low} to {high}" for low, high in zip(lows, highs, strict=True)]
    return tuple(zip(labels, np.diff(bounds).tolist(), strict=True))
