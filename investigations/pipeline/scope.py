"""What a measure can see while it is computed: the leads' rows, and the measures that come before it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.pipeline.conditions import MATCH_TESTS, Check, Condition, Filter
from investigations.pipeline.members import Leads, Members
from investigations.pipeline.schema import RecipeError
from investigations.pipeline.text import cells
from investigations.pipeline.values import Values, is_about_spelling
from investigations.tables import Column, Source
from investigations.tables.arrays import take_rows
from investigations.tables.numbers import CURRENCY
from scoring.measures import summaries
from scoring.measures.categories import Flags, Positions, one_spelling

if TYPE_CHECKING:
    from investigations.pipeline.measures import BaseMeasure
    from investigations.pipeline.recipe import Recipe

Tables = Mapping[str, Source]
# The folders of the models that measures come from, by name. They are fitted before a run, and outlive it.
Fitted = Mapping[str, Path]
NOTHING_FITTED: Fitted = {}


def find_column(dataset: str, table: Source, name: str) -> Column:
    columns = {column.name: column for column in table.columns}
    if name not in columns:
        lowered = {known.lower(): known for known in columns}
        close = get_close_matches(name.lower(), lowered, 1, cutoff=0.8)
        advice = f"Did you mean “{lowered[close[0]]}”?" if close else f"Its columns are: {', '.join(columns)}."
        raise RecipeError(f"There is no column “{name}” in {dataset}. {advice}")
    return columns[name]


@dataclass(frozen=True)
class Rows:
    """Some rows of one dataset, and the lead of each."""

    dataset: str
    table: Source
    leads: Positions
    rows: Positions

    def text(self, name: str) -> pa.Array:
        """A ZIP+4 is cut to its five digits, or nearly every address would be a group of its own."""
        is_zip = find_column(self.dataset, self.table, name).role == "zip"
        texts = cells(self.table, name, self.rows)
        if not is_zip:
            return texts
        coded = texts.dictionary_encode()
        return pc.replace_substring_regex(coded.dictionary, r"^(\d{5})([- ]?\d{4}|\.0|-)$", r"\1").take(coded.indices)

    def category(self, name: str) -> pa.Array:
        """The text, in one spelling for each value. An id's case may matter."""
        is_id = find_column(self.dataset, self.table, name).role == "id"
        return self.text(name) if is_id else one_spelling(self.text(name))

    def typed(self, name: str) -> Values:
        if find_column(self.dataset, self.table, name).type == "text":
            return Values("category", self.text(name), why_text=self.why_text(name))
        return Values.from_arrow(take_rows(self.table.values(name), self.rows))

    def currency(self, name: str) -> str:
        """The sign that these rows' amounts are written with, unless they have none or several."""
        commonest = self.table.profile[self.table.names.index(name)].commonest
        if not any(re.search(CURRENCY, text) for text, _ in commonest):
            return ""
        dressings = pc.unique(pc.utf8_trim(self.text(name), "0123456789.,-() ")).drop_null().to_pylist()
        signs = {sign for dressing in dressings for sign in re.findall(CURRENCY, dressing)}
        return signs.pop() if len(signs) == 1 else ""

    def why_text(self, name: str) -> str:
        for question in self.table.receipt.questions:
            if question.column == name:
                types = " or ".join(question.choices)
                return f"{question.message} Answer under Files, or give it the type {types} in the recipe’s read.types."
        return f"“{name}” has no values in {self.dataset}." if self.table.column(name).role == "empty" else ""

    def pass_test(self, name: str, check: Check) -> Flags:
        values = Values("category", self.text(name)) if is_about_spelling(check) else self.typed(name)
        return values.passes(name, check)


class Scope:
    """Computes each measure once, when it is first asked for."""

    def __init__(
        self,
        recipe: Recipe,
        tables: Tables,
        leads: Leads,
        measures: Sequence[BaseMeasure],
        fitted: Fitted = NOTHING_FITTED,
    ) -> None:
        self.fitted = fitted
        self.recipe, self.tables, self.leads, self.size = recipe, tables, leads, leads.size
        self._measures = measures
        self._places = {measure.name: place for place, measure in enumerate(measures)}
        self._visible = len(measures)
        self._values: dict[int, Values] = {}
        self._categories: dict[str, pa.Array] = {}

    def value(self, name: str) -> Values:
        """An earlier measure, or else a primary column: over several rows its mean, first date or commonest text."""
        if self._is_measure(name):
            return self._compute(self._places[name])
        rows = self._primary_rows(name)
        if find_column(rows.dataset, rows.table, name).type == "text":
            return Values("category", self.category(name), why_text=rows.why_text(name))
        values = rows.typed(name)
        statistic: summaries.Statistic = "mean" if values.kind == "number" else "minimum"
        summary = summaries.summarise(statistic, values.data, rows.leads, self.size)
        return Values(values.kind, summary, unit=rows.currency(name))

    def number(self, name: str) -> Values:
        return self.value(name).expect(name, "number")

    def date(self, name: str) -> Values:
        return self.value(name).expect(name, "date")

    def category(self, name: str) -> pa.Array:
        """Any measure or primary column as text, which keeps a code's leading zeros."""
        if self._is_measure(name):
            return self.value(name).to_text()
        if name not in self._categories:
            rows = self._primary_rows(name)
            self._categories[name] = summaries.commonest(rows.category(name), rows.leads, self.size)
        return self._categories[name]

    def dropped_by(self, rule: Filter) -> Flags:
        if self._is_measure(rule.of):
            return self.value(rule.of).passes(rule.of, rule)
        rows = self._primary_rows(rule.of)
        spared: Flags = summaries.count(rows.leads[~rows.pass_test(rule.of, rule)], self.size) > 0
        return ~spared

    def rows(self, dataset: str, where: Sequence[Condition] = ()) -> Rows:
        """The leads' rows in a dataset that meet every condition."""
        if dataset not in self.leads.members:
            raise RecipeError(
                f"{dataset} is not linked to {self.recipe.primary}. Link it, or choose from: "
                f"{', '.join(self.leads.members)}."
            )
        members = self.leads.members[dataset]
        on_links = [
            condition
            for condition in where
            if condition.test in MATCH_TESTS or (condition.of_primary and dataset != self.recipe.primary)
        ]
        for condition in where:
            if condition not in on_links:
                members = members.take(self._rows(dataset, members).pass_test(condition.column, condition))
        if on_links:
            members = members.take(self._linked_as(dataset, members, on_links))
        return self._rows(dataset, members)

    def _linked_as(self, dataset: str, members: Members, conditions: Sequence[Condition]) -> Flags:
        """Whether one link of each row meets all the conditions, and none agrees on a field that must not match."""
        member, primary_row, pair = self._links_of(dataset, members)
        primary = Rows(self.recipe.primary, self.tables[self.recipe.primary], members.lead[member], primary_row)
        eligible, matched, forbidden = np.ones(len(pair), bool), np.ones(len(pair), bool), np.zeros(len(pair), bool)
        for condition in conditions:
            if condition.test == "matched":
                matched &= self._agrees(dataset, condition.column, pair)
            elif condition.test == "did_not_match":
                forbidden |= self._agrees(dataset, condition.column, pair)
            else:
                eligible &= primary.pass_test(condition.column, condition)
        passed = np.zeros(len(members.row), dtype=bool)
        passed[member[eligible & matched]] = True
        passed[member[eligible & forbidden]] = False
        return passed

    def _links_of(self, dataset: str, members: Members) -> tuple[Positions, Positions, Positions]:
        """Every link between a member and a primary row of its lead: the member, that row, and the pair or -1.

        A member's best link is not enough: a landlord's house may match her by name through one permit, and by
        address through another.
        """
        if not len(members.row) or dataset not in self.leads.links:
            return members.row[:0], members.row[:0], members.row[:0]
        links, height = self.leads.links[dataset], len(self.tables[dataset])
        left, right = (links.column(side).astype(np.int64) for side in ("left", "right"))
        lead_of = np.full(len(self.tables[self.recipe.primary]), -1)
        lead_of[self.leads.primary.row] = self.leads.primary.lead
        wanted, offered = members.lead * height + members.row, lead_of[left] * height + right
        order = np.argsort(wanted)
        found = order[np.searchsorted(wanted, offered, sorter=order).clip(max=len(order) - 1)]
        pair = np.flatnonzero(wanted[found] == offered)
        by_verdict = np.flatnonzero(members.pair < 0)
        return (
            np.concatenate([found[pair], by_verdict]),
            np.concatenate([left[pair], members.primary_row[by_verdict]]),
            np.concatenate([pair, members.pair[by_verdict]]),
        )

    def _agrees(self, dataset: str, column: str, pair: Positions) -> Flags:
        link = self.recipe.link_to(dataset)
        fields = link.fields if link and dataset != self.recipe.primary else ()
        places = [place for place, field in enumerate(fields) if column in field.right]
        if not places:
            choices = ", ".join(field.right[0] for field in fields)
            advice = f"Choose from: {choices}." if choices else "Only a linked dataset has those."
            raise RecipeError(f"“{column}” is not one of the fields that {dataset} is matched on. {advice}")
        agrees, compared = np.zeros(len(pair), dtype=bool), pair >= 0
        for place in places if compared.any() else ():
            agrees[compared] |= self.leads.links[dataset].agrees(place)[pair[compared]]
        return agrees

    def _rows(self, dataset: str, members: Members) -> Rows:
        return Rows(dataset, self.tables[dataset], members.lead, members.row)

    def _primary_rows(self, column: str) -> Rows:
        rows = self.rows(self.recipe.primary)
        if column in self._places and all(known.name != column for known in rows.table.columns):
            raise RecipeError(f"“{column}” must come before the measures that use it.")
        return rows

    def _is_measure(self, name: str) -> bool:
        return self._places.get(name, self._visible) < self._visible

    def _compute(self, place: int) -> Values:
        if place not in self._values:
            visible, self._visible = self._visible, place
            try:
                self._values[place] = self._measures[place].compute(self)
            finally:
                self._visible = visible
        return self._values[place]
