"""The forms that ask for a formula or a ratio study, with the columns already guessed."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from investigations.pipeline.model_recipes import MOST_TERMS
from investigations.tables import Column, Source

PRICE = "(sale|sold).*(price|amount|amt)|price|consideration"
ASSESSED = "assess|apprais|market.*val|fullval|avtot"
EAST, NORTH = r"^(lon|lng|x$|x.?coord|easting)", r"^(lat|y$|y.?coord|northing)"
# Other valuations of the same thing would explain a price all too well, and leave no gap to find.
MONEY = "assess|apprais|price|value|val$|exempt|tax|amount|amt"
CHOOSABLE = ("amount", "category", "year", "date", "zip", "code", "coordinate")
TICKED = ("amount", "category", "year", "date")


def _options(names: Iterable[str], nothing: str = "") -> list[tuple[str, str]]:
    return [*([("", nothing)] if nothing else []), *((name, name) for name in names)]


def numbers_in(table: Source) -> list[str]:
    return [column.name for column in table.columns if column.type == "number" and column.role in CHOOSABLE]


def guess(pattern: str, names: Iterable[str]) -> str:
    """The first name that fits the first alternative that any fits."""
    names = list(names)
    patterns = re.split(r"\|(?![^(]*\))", pattern)
    return next((name for part in patterns for name in names if re.search(part, name, re.IGNORECASE)), "")


def likeliest_dataset(tables: Mapping[str, Source]) -> str:
    return max(tables, key=lambda name: (bool(guess(PRICE, numbers_in(tables[name]))), len(numbers_in(tables[name]))))


class FormulaForm(forms.Form):
    name = forms.CharField(max_length=100, required=False, help_text="Leave it empty to name it after the number.")
    explain = forms.ChoiceField(label="Number to explain")
    using = forms.MultipleChoiceField(
        label="Explain it with",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Leave out other valuations of the same thing: they would explain it all, and hide every gap.",
    )
    east = forms.ChoiceField(label="Longitude, or x", required=False)
    north = forms.ChoiceField(label="Latitude, or y", required=False)
    max_terms = forms.IntegerField(label="Most terms", min_value=1, max_value=MOST_TERMS, initial=60)
    scale = forms.ChoiceField(
        label="Effects in",
        choices=[("auto", "Whichever suits the number"), ("logarithm", "Percentages"), ("plain", "Its own units")],
    )

    def __init__(self, data: QueryDict | None, table: Source, saved: Mapping[str, Any] | None) -> None:
        numbers, columns = numbers_in(table), [column for column in table.columns if column.role in CHOOSABLE]
        east, north = (saved["place"] or ("", "")) if saved else (guess(EAST, numbers), guess(NORTH, numbers))
        initial = dict(saved or self._guesses(columns, numbers, (east, north))) | {"east": east, "north": north}
        super().__init__(data, initial=initial)
        if saved:
            self.fields["name"].disabled, self.fields["name"].help_text = True, ""
        choices = {
            "explain": _options(numbers),
            "using": _options(dict.fromkeys([*(column.name for column in columns), *initial["using"]])),
            "east": _options(numbers, "No place"),
            "north": _options(numbers, "No place"),
        }
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]

    @staticmethod
    def _guesses(columns: list[Column], numbers: list[str], place: tuple[str, str]) -> dict[str, Any]:
        ticked = (column.name for column in columns if column.role in TICKED and column.name not in place)
        return {"explain": guess(PRICE, numbers), "using": [name for name in ticked if not guess(MONEY, [name])]}

    def clean(self) -> None:
        if bool(self.cleaned_data.get("east")) != bool(self.cleaned_data.get("north")):
            raise forms.ValidationError("A place needs both a longitude and a latitude. Choose both, or neither.")

    def settings(self) -> dict[str, Any]:
        chosen = dict(self.cleaned_data)
        east, north = chosen.pop("east"), chosen.pop("north")
        return chosen | {
            "name": chosen["name"] or " ".join(re.findall(r"[^\W_]+", chosen["explain"])).capitalize()[:100],
            "using": [name for name in chosen["using"] if name != chosen["explain"]],
            "place": (east, north) if east else None,
        }


class RatioStudyForm(forms.Form):
    name = forms.CharField(max_length=100, initial="Assessments")
    assessed = forms.ChoiceField(label="Assessed value")
    price = forms.ChoiceField(label="Sale price")
    trim = forms.BooleanField(
        label="Set aside extreme ratios",
        required=False,
        initial=True,
        help_text="Those more than 1.5 interquartile ranges outside the quartiles, as assessors do.",
    )

    def __init__(self, data: QueryDict | None, table: Source, saved: Mapping[str, Any] | None) -> None:
        numbers = numbers_in(table)
        guesses = {"assessed": guess(ASSESSED, numbers), "price": guess(PRICE, numbers)}
        super().__init__(data, initial=dict(saved or guesses))
        self.fields["name"].disabled = bool(saved)
        for name in guesses:
            self.fields[name].choices = _options(numbers, "Choose a column")  # type: ignore[attr-defined]

    def settings(self) -> dict[str, Any]:
        return dict(self.cleaned_data)
