"""The matching form as it stands while someone fills it in. Unlike a recipe, it may be incomplete."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Self

from django.http import QueryDict

from investigations.errors import Invalid
from investigations.models import Reading
from investigations.pipeline import Recipe, suggest_key
from investigations.pipeline.recipe import LinkRecipe, MatchField
from investigations.selectors import matching
from investigations.selectors.stored import stored_table
from investigations.tables import StoredTable
from linkage import KINDS
from linkage.spec import LOWEST_PROBABILITY, MOST_FIELDS

# Rows searched for an example of what some columns hold.
EXAMPLE_ROWS = 50
USUAL = {name: LinkRecipe.model_fields[name].default for name in ("same", "min_probability", "family")}


@dataclass
class Picker:
    """Some columns of one file, in order."""

    table: StoredTable
    chosen: list[str]
    # The file's columns in the pickers around this one. All take their example from one row, as they read as one party.
    beside: Callable[[], list[str]] = list

    @property
    def example(self) -> str:
        present = [column for column in dict.fromkeys([*self.chosen, *self.beside()]) if column in self.table.names]
        rows = self.table.select(present).slice(0, EXAMPLE_ROWS).to_pylist()
        fullest: dict[str, str | None] = max(rows, key=lambda row: sum(map(bool, row.values())), default={})
        return " ".join(cell.strip() for column in self.chosen if (cell := fullest.get(column)))


@dataclass
class FieldDraft:
    kind: str
    left: Picker
    right: Picker

    @property
    def is_complete(self) -> bool:
        return self.kind in KINDS and bool(self.left.chosen and self.right.chosen)

    @property
    def is_mirrored(self) -> bool:
        """Repeats compare columns with themselves, so the form asks for them once."""
        return self.left.table.folder == self.right.table.folder and self.left.chosen == self.right.chosen


@dataclass
class FileDraft:
    """One file, and how the list is checked against it. For the list's own file that means its repeats."""

    reading: Reading
    primary: Reading
    ticked: bool = False
    key_columns: list[str] = field(default_factory=list)  # empty for Leadline's choice
    fields: list[FieldDraft] | None = None  # None until they have been guessed
    same: str = USUAL["same"]
    cut_off: str = f"{100 * USUAL['min_probability']:g}"
    family: str = USUAL["family"]
    hash_size: str = ""
    indexes: str = ""
    ignore: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.reading.dataset.name

    @property
    def is_primary(self) -> bool:
        return self.reading == self.primary

    @property
    def key(self) -> Picker:
        return Picker(stored_table(self.reading.folder), self.key_columns, self._own_columns)

    @property
    def usual_key(self) -> str:
        """In words, as without an id column it depends on fields that may yet change."""
        return suggest_key(self.key.table, match_columns=["names and addresses"])[0]

    @property
    def has_own_settings(self) -> bool:
        usual = FileDraft(self.reading, self.primary)
        return any(
            getattr(self, name) != getattr(usual, name) for name in ("cut_off", "family", "hash_size", "indexes")
        )

    @property
    def may_add_field(self) -> bool:
        return len(self.fields or ()) < MOST_FIELDS

    @property
    def complete_fields(self) -> list[MatchField]:
        complete = (one for one in self.fields or () if one.is_complete)
        parts = ({"kind": one.kind, "left": one.left.chosen, "right": one.right.chosen} for one in complete)
        return [matching.checked(MatchField, part) for part in parts]

    def add_field(self, kind: str = "name", left: Sequence[str] = (), right: Sequence[str] = ()) -> None:
        in_list = Picker(stored_table(self.primary.folder), [*left], self._list_columns)
        in_file = Picker(stored_table(self.reading.folder), [*right], self._own_columns)
        self.fields = [*(self.fields or ()), FieldDraft(kind, in_list, in_file)]

    def _list_columns(self) -> list[str]:
        return [column for one in self.fields or () for column in one.left.chosen]

    def _own_columns(self) -> list[str]:
        return [*self.key_columns, *(column for one in self.fields or () for column in one.right.chosen)]

    def guess(self) -> None:
        """With nothing to guess, one empty field waits to be filled in."""
        if self.ticked and self.fields is None:
            for guessed in matching.guessed_fields(self.primary, self.reading):
                self.add_field(guessed.kind, guessed.left, guessed.right)
        if self.ticked and not self.fields:
            self.add_field()

    def fill_from_link(self, link: LinkRecipe) -> None:
        self.ticked, self.same, self.family = True, link.same, link.family
        self.cut_off = f"{100 * link.min_probability:.10g}"
        self.hash_size, self.indexes = str(link.hash_size or ""), str(link.indexes or "")
        self.ignore, self.keep = list(link.ignore), list(link.keep)
        for one in link.fields:
            self.add_field(one.kind, one.left, one.right)

    def fill_from_form(self, form: QueryDict) -> None:
        def values(name: str) -> list[str]:
            return list(dict.fromkeys(value for value in form.getlist(f"{self.name}.{name}") if value.strip()))

        self.ticked = self.name in form.getlist("against")
        self.key_columns = values("key") if f"{self.name}.key" in form else self.key_columns
        for setting in ("same", "cut_off", "family", "hash_size", "indexes"):
            setattr(self, setting, form.get(f"{self.name}.{setting}", getattr(self, setting)))
        if not values("0.kind"):
            return
        # Only departures from what Leadline would do are kept, so that next month's placeholders are found afresh.
        ignored, usual = values("ignored"), values("usually_ignored")
        self.ignore = [value for value in ignored if value not in usual]
        self.keep = [value for value in usual if value not in ignored]
        self.fields = []
        for number in takewhile(lambda number: values(f"{number}.kind"), range(MOST_FIELDS)):
            right = "right" if f"{self.name}.{number}.right" in form else "left"
            if form.get("remove") != f"{self.name}.{number}":
                self.add_field(values(f"{number}.kind")[0], values(f"{number}.left"), values(f"{number}.{right}"))

    def link(self, earlier: LinkRecipe | None) -> dict[str, Any]:
        self.guess()
        file_name = self.reading.dataset.file_name
        if any((one.left.chosen or one.right.chosen) and not one.is_complete for one in self.fields or ()):
            raise Invalid(f"A field for {file_name} has columns on one side only. Choose the other's, or remove it.")
        if not self.complete_fields:
            raise Invalid(f"Choose the columns to match {file_name} on, or untick it.")
        try:
            probability = float(self.cut_off) / 100
        except ValueError:
            probability = 0
        if not LOWEST_PROBABILITY <= probability <= 1:
            raise Invalid(f"The cut-off for {file_name} must be from {LOWEST_PROBABILITY:.0%} to 100%.")
        return {
            "dataset": self.name,
            "fields": self.complete_fields,
            "same": self.same,
            "min_probability": round(probability, 12),
            "family": self.family,
            "hash_size": self.hash_size or None,
            "indexes": self.indexes or None,
            "ignore": self.ignore,
            "keep": self.keep,
            "learn_from": earlier.learn_from if earlier else (),
        }


@dataclass
class Draft:
    primary: FileDraft
    files: dict[str, FileDraft]  # the list's own file comes last
    recipe: Recipe | None  # None unless it has this list

    @classmethod
    def start(cls, readings: dict[str, Reading], primary: str, recipe: Recipe | None) -> Self:
        """The recipe's settings if it has this list, and otherwise every other file ticked."""
        ours = matching.named(readings, primary)
        own = recipe if recipe and recipe.primary == primary else None
        files = {name: FileDraft(readings[name], ours) for name in sorted(readings, key=lambda name: name == primary)}
        for name, file in files.items():
            file.ticked = own is None and name != primary
            if recipe and name in recipe.datasets:
                file.key_columns = list(recipe.datasets[name].key)
            if own and (link := own.link_to(name)):
                file.fill_from_link(link)
        return cls(files[primary], files, own)

    def wanted(self) -> matching.Matching:
        ticked = [file for file in self.files.values() if file.ticked]
        links = [file.link(self.recipe.link_to(file.name) if self.recipe else None) for file in ticked]
        keys = {file.name: file.key_columns for file in [self.primary, *ticked]}
        return matching.checked(matching.Matching, {"primary": self.primary.name, "links": links, "keys": keys})
