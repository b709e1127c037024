"""The measures that exist without being asked for."""

import re
from collections import Counter

from investigations.pipeline.measures import HOW_IN_WORDS, BaseMeasure, How, Summary
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.scope import Tables

AMOUNT_SUMMARIES: tuple[How, ...] = ("sum", "mean", "maximum")
# A code with so few values, like a permit type of 1, 2 or 3, is a category.
FEW_CODES = 12
# Initials and first names repeat as categories do.
NAME_PART = re.compile(r"\b(initials?|suffix|salutation|surname|(first|middle|last) name)\b")


def all_measures(recipe: Recipe, tables: Tables) -> tuple[BaseMeasure, ...]:
    """The automatic measures and then the recipe's own, which replace any of the same name."""
    unwanted = {*recipe.automatic_except, *(measure.name for measure in recipe.measures)}
    automatic = automatic_measures(recipe, tables) if recipe.automatic_measures else ()
    return (*(measure for measure in automatic if measure.name not in unwanted), *recipe.measures)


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
        is_shouted = all(name.isupper() for name in tables[dataset].names) and any(
            re.search("[ _]", name) for name in tables[dataset].names
        )
        for column, profile in zip(tables[dataset].columns, tables[dataset].profile, strict=True):
            subject = in_words(column.name.lower() if is_shouted else column.name)
            is_constant = profile.distinct == 1 and profile.filled == profile.rows > 1
            is_category = column.role == "category" or (
                column.role == "code" and profile.distinct <= min(FEW_CODES, profile.filled / 2)
            )
            is_personal = is_category and NAME_PART.search(subject.lower())
            if column.name in naming or is_personal or (is_constant and not (recipe.links and column.role == "amount")):
                continue
            if column.role == "amount" and recipe.links:
                found += [(f"{HOW_IN_WORDS[how]} {subject}", dataset, how, column.name) for how in AMOUNT_SUMMARIES]
            elif is_primary and (is_category or column.role == "amount"):
                how: How = "sum" if column.role == "amount" else "commonest"
                found.append((subject[:1].upper() + subject[1:], dataset, how, column.name))
    uses = Counter(name for name, *_ in found)
    return tuple(
        Summary(
            name=name if uses[name] == 1 else f"{name} ({dataset}: {column})", dataset=dataset, how=how, column=column
        )
        for name, dataset, how, column in found
    )


def described(measure: BaseMeasure, recipe: Recipe) -> str:
    """Where each lead is one row, an automatic measure is no total of anything: it is the cell."""
    if isinstance(measure, Summary) and not recipe.links and measure not in recipe.measures:
        return f"The column {measure.column}"
    return measure.describe()


def in_words(name: str) -> str:
    """A header as it would stand in a sentence. One word in capitals may be an abbreviation, and is left alone."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|[_\s]+", " ", name).split()
    shouted = name.isupper() and len(words) > 1
    return " ".join(word.lower() if shouted or word.istitle() else word for word in words) or name
