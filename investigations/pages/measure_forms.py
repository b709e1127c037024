"""The menus from which each kind of measure, and a filter, is put together."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from investigations.pages.menus import Menus, Options, as_given
from investigations.pipeline import Filter, parse_filter, parse_measure
from investigations.pipeline.conditions import TESTS_WITHOUT_VALUE, Check
from investigations.pipeline.measures import MIN_PEERS_TO_FILL, BaseMeasure, Summary
from investigations.pipeline.values import Kind
from investigations.selectors.measures import Measures
from investigations.tables import Source

Settings = dict[str, Any]
CHOOSE = "Choose…"
OR = " | "
NAME_LENGTH = 120
HOWS = {
    "count": "Number of rows",
    "distinct": "Number of different values",
    "sum": "Total",
    "mean": "Average",
    "minimum": "Lowest or earliest",
    "maximum": "Highest or latest",
    "commonest": "Commonest value",
}
COLUMN_TYPES = {"sum": ("number",), "mean": ("number",), "minimum": ("number", "date"), "maximum": ("number", "date")}
TEXT_TESTS = {
    "contains": "contains",
    "does_not_contain": "does not contain",
    "has_word": "has the word",
    "starts_with": "starts with",
}
COMPARISONS = {
    "category": TEXT_TESTS,
    "number": {"above": "is above", "at_least": "is at least", "below": "is below", "at_most": "is at most"},
    "date": {"above": "is after", "at_least": "is on or after", "below": "is before", "at_most": "is on or before"},
}
VALUE_HINTS = {"category": f"For either of two, type A{OR}B", "number": "Like 25000 or 0.5", "date": "Like 2024-01-31"}
OPERATIONS = {"ratio": "Divided by", "product": "Times", "difference": "Minus", "sum": "Plus"}
CENTRES = {"mean": "Mean", "median": "Median"}


@dataclass(frozen=True)
class Inputs:
    """What a measure may be made from: the measures before it, and the primary columns."""

    state: Measures
    editing: BaseMeasure | None = None

    @property
    def measures(self) -> dict[str, Kind]:
        earlier = takewhile(lambda listed: listed.settings != self.editing, self.state.measures)
        return {listed.name: listed.gives for listed in earlier if listed.gives}

    @property
    def columns(self) -> dict[str, Kind]:
        measures = self.measures
        return {name: kind for name, kind in _kinds(self.primary).items() if name not in measures}

    @property
    def primary(self) -> Source:
        return self.state.tables[self.state.recipe.primary]

    def groups(self, *kinds: Kind) -> Mapping[str, Options]:
        sources = {"Measures": self.measures, f"Columns of {self.state.recipe.primary}": self.columns}
        return {
            title: [name for name in names if not kinds or names[name] in kinds] for title, names in sources.items()
        }


@dataclass(frozen=True)
class MeasureForm:
    title: str
    example: str
    ask: Callable[[Menus, Inputs], Settings]


def _summary(menus: Menus, inputs: Inputs) -> Settings:
    recipe = inputs.state.recipe
    with menus.row():
        dataset = menus.choose("dataset", "From the lead’s rows in", (*recipe.linked_datasets, recipe.primary))
        how, table, column = menus.choose("how", "Take the", HOWS), inputs.state.tables[dataset], None
        if how != "count":
            fitting = [each.name for each in table.columns if each.type in COLUMN_TYPES.get(how, (each.type,))]
            column = menus.choose("column", "Of the column", fitting, blank=CHOOSE)
    subjects = {f"Columns of {dataset}": {f"row:{name}": name for name in table.names}}
    if dataset != recipe.primary:
        subjects[f"The row of {recipe.primary} that it matched"] = {
            f"primary:{name}": f"{name} ({recipe.primary})" for name in inputs.primary.names
        }
    where: list[Settings] = []
    for number, place in enumerate(menus.places("where", ".subject")):
        prefix = f"{place}."
        with menus.row():
            label, blank = ("And where", "Nothing more") if number else ("Only rows where", "Use every row")
            subject = menus.choose(f"{prefix}subject", label, groups=subjects, blank=blank, required=False)
            if not subject:
                continue
            side, _, name = subject.partition(":")
            source = inputs.primary if side == "primary" else table
            is_matched = side == "row" and dataset != recipe.primary and name in recipe.match_columns(dataset)
            check = _check(menus, prefix, _kinds(source)[name], _commonest(source, name), is_matched)
            where.append({"column": name, "of_primary": side == "primary", **check})
    settings: Settings = {"dataset": dataset, "how": how, "column": column, "where": where}
    gives_date = how in COLUMN_TYPES and column and table.column(column).type == "date"
    return settings | {"ranked": False} if gives_date else settings


def _arithmetic(menus: Menus, inputs: Inputs) -> Settings:
    how = menus.choose("how", "Work out a", {name: name.capitalize() for name in OPERATIONS})
    return {"how": how, "of": menus.several("of", ("Start with", OPERATIONS[how]), inputs.groups("number"), least=2)}


def _days_between(menus: Menus, inputs: Inputs) -> Settings:
    hint = "For a date in a linked file, first add a measure that takes its earliest or latest."
    return {
        "start": menus.choose("start", "From", groups=inputs.groups("date"), blank=CHOOSE),
        "end": menus.choose("end", "To", groups=inputs.groups("date"), blank=CHOOSE, hint=hint),
    }


def _prefix(menus: Menus, inputs: Inputs) -> Settings:
    with menus.row():
        of = menus.choose("of", "Code", groups=inputs.groups(), blank=CHOOSE)
        return {"of": of, "length": menus.number("length", "Characters to keep", 3)}


def _rarity(menus: Menus, inputs: Inputs) -> Settings:
    return {"of": menus.choose("of", "Category", groups=inputs.groups(), blank=CHOOSE)}


def _fill(menus: Menus, inputs: Inputs) -> Settings:
    return {
        "of": menus.choose("of", "Fill the blanks in", groups=inputs.groups("number"), blank=CHOOSE),
        "zero_is_missing": menus.switch("zero_is_missing", "A zero also means that the value is missing"),
        "by": menus.several("by", ("From leads with the same", "Or else the same"), inputs.groups(), least=1),
        **_peers(menus, MIN_PEERS_TO_FILL),
    }


def _relative(menus: Menus, inputs: Inputs) -> Settings:
    with menus.row():
        of = menus.choose("of", "Compare", groups=inputs.groups("number"), blank=CHOOSE)
        by = menus.choose("by", "With leads that have the same", groups=inputs.groups(), blank=CHOOSE)
    return {"of": of, "by": by, **_peers(menus, 1)}


FORMS = {
    "summary": MeasureForm("Count or add up rows", "Parcels where Exemptions contains HS", _summary),
    "arithmetic": MeasureForm("Divide, multiply, subtract or add", "Value divided by lot area", _arithmetic),
    "relative": MeasureForm("Compare with peers", "Value against the mean for its ZIP: 2 is twice as high", _relative),
    "fill": MeasureForm("Fill missing values from peers", "Lot width, or else the mean for its ZIP", _fill),
    "days_between": MeasureForm("Days between two dates", "From a donation to a contract", _days_between),
    "prefix": MeasureForm("First characters of a code", "ZIP3 from a ZIP code", _prefix),
    "rarity": MeasureForm("How rare a category is", "500 means that one lead in 500 has this building class", _rarity),
}


def ask_measure(menus: Menus, inputs: Inputs) -> BaseMeasure:
    """Lay out the whole form, and then raise if it does not yet make a measure."""
    titles = {kind: form.title for kind, form in FORMS.items()}
    kind = menus.given.get("kind", "") if menus.given.get("kind") in FORMS else next(iter(FORMS))
    menus.choose("kind", "Kind of measure", titles, hint=f"For example: {FORMS[kind].example}.")
    settings = {"kind": kind, **FORMS[kind].ask(menus, inputs)}
    name = menus.text("name", "Name", required=False, hint="As it should read in a sentence about a lead.")
    if "ranked" not in settings:
        settings["ranked"] = menus.switch("ranked", "Rank by it. Untick if it is only a step to other measures", True)
    menus.require_complete()
    return parse_measure(
        {**settings, "name": name or parse_measure({**settings, "name": "?"}).describe()[:NAME_LENGTH]}
    )


def ask_filter(menus: Menus, inputs: Inputs) -> Filter:
    with menus.row():
        of = menus.choose("of", "Drop leads where", groups=inputs.groups(), blank=CHOOSE)
        kind, suggestions = (inputs.measures | inputs.columns).get(of), []
        if of in inputs.columns:
            suggestions = _commonest(inputs.primary, of)
        check = _check(menus, "", kind, suggestions, is_matched=False) if kind else {}
    menus.require_complete()
    return parse_filter({"of": of, **check})


def given_by(part: BaseMeasure | Filter) -> dict[str, str]:
    """The form's values for a measure or filter that exists."""
    given = as_given(part.model_dump())
    if isinstance(part, Check):
        given["value"] = OR.join(part.wanted)
    elif part.name == part.describe()[:NAME_LENGTH]:
        given["name"] = ""  # A name that was made from the description goes on following it.
    for number, condition in enumerate(part.where if isinstance(part, Summary) else ()):
        given[f"where.{number}.subject"] = f"{'primary' if condition.of_primary else 'row'}:{condition.column}"
        given[f"where.{number}.value"] = OR.join(condition.wanted)
    return given


def _check(menus: Menus, prefix: str, kind: Kind, suggestions: list[str], is_matched: bool) -> Settings:
    tests = {"matched": "matched", "did_not_match": "did not match"} if is_matched else {}
    tests |= {"is": "is", "is_not": "is not", **COMPARISONS[kind], **TEXT_TESTS}
    test = menus.choose(f"{prefix}test", "Test", tests | {"is_blank": "is blank", "is_not_blank": "is not blank"})
    if test in TESTS_WITHOUT_VALUE:
        return {"test": test}
    values = menus.text(
        f"{prefix}value", "Value", suggestions if kind == "category" else (), hint=VALUE_HINTS[kind]
    ).split(OR)
    return {"test": test, "value": values if len(values) > 1 else values[0]}


def _peers(menus: Menus, least: int) -> Settings:
    with menus.row():
        centre = menus.choose("centre", "Using their", CENTRES)
        return {"centre": centre, "min_peers": menus.number("min_peers", "Skip groups smaller than", least)}


def _kinds(table: Source) -> dict[str, Kind]:
    return {
        column.name: "number" if column.type == "number" else "date" if column.type == "date" else "category"
        for column in table.columns
    }


def _commonest(table: Source, column: str) -> list[str]:
    return [value for profile in table.profile if profile.name == column for value, _ in profile.commonest]
