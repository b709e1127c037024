"""What a starter recipe asks, how its answers are guessed, and how it joins a recipe."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pyarrow.compute as pc

from investigations.pipeline.conditions import Filter
from investigations.pipeline.measures import BaseMeasure
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.schema import RecipeError
from investigations.pipeline.scope import Tables
from investigations.pipeline.text import cells

Answers = Mapping[str, str]
# A column with more different values than this is no menu.
MOST_VALUES = 50


@dataclass(frozen=True)
class Question:
    """`within` names the question that gives this one's dataset (else the primary), or a value's column.

    `hints` are patterns for the answer in lower case without punctuation, the surest first.
    """

    name: str
    label: str
    kind: Literal["dataset", "linked", "column", "number", "date", "address", "value", "text"]
    hints: Sequence[str] = ()
    within: str | None = None
    optional: bool = False
    guess: Callable[[Recipe, Tables, Answers], str] | None = None


@dataclass(frozen=True)
class Starter:
    title: str
    description: str
    questions: Sequence[Question]
    build: Callable[[Recipe, Answers], Sequence[BaseMeasure | Filter]]

    @property
    def needs_link(self) -> bool:
        return any(question.kind in ("dataset", "linked") for question in self.questions)

    def choices(self, question: Question, recipe: Recipe, tables: Tables, answers: Answers) -> list[str]:
        """The possible answers, given the earlier ones. Free text has none."""
        if question.kind in ("dataset", "linked"):
            return list(recipe.used_datasets if question.kind == "dataset" else recipe.linked_datasets)
        within = answers.get(question.within) if question.within else recipe.primary
        if not within or question.kind == "text":
            return []
        if question.kind == "value":
            asked = next(other for other in self.questions if other.name == question.within)
            table = tables[answers[asked.within] if asked.within else recipe.primary]
            counts = pc.value_counts(cells(table, within).drop_null())
            return sorted(counts.sort("descending", by="counts").field("values")[:MOST_VALUES].to_pylist())
        if question.kind == "address":
            link = recipe.link_to(within)
            return [field.right[0] for field in (link.fields if link else ()) if field.kind == "address"]
        return [column.name for column in tables[within].columns if question.kind in ("column", column.type)]

    def guess(self, recipe: Recipe, tables: Tables, given: Answers | None = None) -> dict[str, str]:
        """An answer to every question, "" where there is no guess. Given answers stand while they are possible."""
        answers: dict[str, str] = {}
        for question in self.questions:
            choices = self.choices(question, recipe, tables, answers)
            answer = (given or {}).get(question.name)
            if answer is None or not (question.kind == "text" or answer in ("", *choices)):
                taken = {
                    answers.get(other.name)
                    for other in self.questions
                    if (other.within, other.kind) == (question.within, question.kind)
                }
                answer = question.guess(recipe, tables, answers) if question.guess else ""
                answer = answer or _likeliest(question, [choice for choice in choices if choice not in taken])
            answers[question.name] = answer
        return answers

    def check(self, recipe: Recipe, tables: Tables, given: Answers) -> None:
        """Refuse an answer that `guess` would replace."""
        answers = self.guess(recipe, tables, given)
        for name, answer in given.items():
            if name not in answers:
                raise RecipeError(f"“{self.title}” has no question “{name}”. It asks for: {', '.join(answers)}.")
            if answer != answers[name]:
                raise RecipeError(f"“{answer}” is not one of the choices for “{name}”.")

    def apply(self, recipe: Recipe, answers: Answers) -> Recipe:
        """The recipe with these measures in place of the automatic ones. Its own measures and filters stay."""
        if self.needs_link and not recipe.linked_datasets:
            raise RecipeError(f"“{self.title}” needs two datasets. Link one to {recipe.primary} first.")
        answers = {question.name: answers.get(question.name, "").strip() for question in self.questions}
        for question in self.questions:
            if not answers[question.name] and not question.optional:
                raise RecipeError(f"“{self.title}” needs an answer to “{question.label}”.")
        parts = self.build(recipe, answers)
        measures = {part.name: part for part in parts if isinstance(part, BaseMeasure)}
        present = {rule.describe() for rule in recipe.filters}
        filters = [part for part in parts if isinstance(part, Filter) and part.describe() not in present]
        return recipe.changed(
            automatic_measures=False,
            measures=[*measures.values(), *(own for own in recipe.measures if own.name not in measures)],
            filters=[*recipe.filters, *filters],
        )


def _likeliest(question: Question, choices: Sequence[str]) -> str:
    for hint in question.hints:
        if fitting := [choice for choice in choices if re.search(hint, re.sub(r"[\W_]", "", choice.lower()))]:
            return min(fitting, key=len)
    return choices[0] if choices and question.kind in ("dataset", "linked") else ""
