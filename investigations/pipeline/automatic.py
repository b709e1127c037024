"""The measures that exist without being asked for."""

import re
from collections import Counter

from investigations.pipeline.measures import HOW_IN_WORDS, BaseMeasure, How, Summary
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.scope import Tables

AMOUNT_SUMMARIES: tuple[How, ...] = ("sum", "mean", "maximum")


def all_measures(recipe: Recipe, tables: Tables) -> tuple[BaseMeasure, ...]:
    """The automatic measures and then the recipe's own, which replace any of the same name."""
    own = {measure.name for measure in recipe.measures}
    automatic = automatic_measures(recipe, tables) if recipe.automatic_measures else ()
    return (*(measure for measure in automatic if measure.name not in own), *recipe.measures)


def automatic_measures(recipe: Recipe, tables: Tables) -> tuple[Summary, ...]:
    found: list[tuple[str, str, How, str | None]] = []
    for dataset in recipe.used_datasets:
        is_primary = dataset == recipe.primary
        if recipe.links:
            rows = f"Rows in {in_words(dataset)}" if is_primary else f"Matches in {in_words(dataset)}"
            found.append((rows, dataset, "count", None))
        # Whatever they look like, columns that identify a row or a party say nothing about it.
        key = recipe.datasets[dataset].key
        naming = {*recipe.match_columns(dataset), *(key if len(key) == 1 else ())}
        for column in tables[dataset].columns:
            subject = in_words(column.name)
            if column.name in naming:
                continue
            if column.role == "amount" and recipe.links:
                found += [(f"{HOW_IN_WORDS[how]} {subject}", dataset, how, column.name) for how in AMOUNT_SUMMARIES]
            elif column.role in ("amount", "category") and is_primary:
                how: How = "sum" if column.role == "amount" else "commonest"
                found.append((subject[:1].upper() + subject[1:], dataset, how, column.name))
    uses = Counter(name for name, *_ in found)
    return tuple(
        Summary(
            name=name if uses[name] == 1 else f"{name} ({dataset}: {column})", dataset=dataset, how=how, column=column
        )
        for name, dataset, how, column in found
    )


def in_words(name: str) -> str:
    """A header as it would stand in a sentence. One word in capitals may be an abbreviation, and is left alone."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|[_\s]+", " ", name).split()
    shouted = name.isupper() and len(words) > 1
    return " ".join(word.lower() if shouted or word.istitle() else word for word in words) or name
