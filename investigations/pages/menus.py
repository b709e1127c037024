"""A form whose later menus depend on the earlier ones. Asking for a control also gives its present value."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count, takewhile
from typing import Literal

from investigations.errors import Invalid

Options = Mapping[str, str] | Sequence[str]


@dataclass(frozen=True)
class Control:
    kind: Literal["select", "text", "number", "checkbox"]
    name: str
    label: str
    value: str
    groups: Sequence[tuple[str, Sequence[tuple[str, str]]]] = ()
    suggestions: Sequence[str] = ()
    hint: str = ""


@dataclass
class Menus:
    """`given` is what was posted. `rows` collects the controls, and `missing` the labels of those still to be set."""

    given: Mapping[str, str]
    rows: list[list[Control]] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    _in_row: bool = False

    def choose(
        self,
        name: str,
        label: str,
        options: Options | None = None,
        *,
        groups: Mapping[str, Options] | None = None,
        blank: str | None = None,
        required: bool = True,
        hint: str = "",
    ) -> str:
        """With `blank`, the menu starts on that text and nothing is chosen. Otherwise it starts on its first option."""
        parts = {"": {"": blank} if blank else {}}
        for title, group in (groups or {"": options or ()}).items():
            parts[title] = {
                **parts.get(title, {}),
                **(group if isinstance(group, Mapping) else {each: each for each in group}),
            }
        values = [value for group in parts.values() for value in group]
        value = self.given.get(name, "")
        # A choice that is no longer on offer stays in sight, so that saving never drops it unnoticed.
        stale = bool(blank and value) and value not in values
        if stale:
            parts["No longer available"] = {value: value.rpartition(":")[2]}
            self.missing.append(label)
        elif value not in values:
            value = next(iter(values), "")
        shown = [(title, list(group.items())) for title, group in parts.items() if group]
        self._add(Control("select", name, label, value, shown, hint=hint), required)
        return "" if stale else value

    def places(self, name: str, head: str = "") -> list[str]:
        """The prefix of each entry in a list that has been chosen, and then that of a new one."""
        entries = takewhile(lambda entry: entry + head in self.given, (f"{name}.{number}" for number in count()))
        chosen = [entry for entry in entries if self.given[entry + head]]
        # An entry that was cleared leaves no gap.
        moved = {
            f"{name}.{number}{key.removeprefix(entry)}": value
            for number, entry in enumerate(chosen)
            for key, value in self.given.items()
            if key == entry or key.startswith(f"{entry}.")
        }
        self.given = {key: value for key, value in self.given.items() if not key.startswith(f"{name}.")} | moved
        return [f"{name}.{number}" for number in range(len(chosen) + 1)]

    def several(self, name: str, labels: tuple[str, str], groups: Mapping[str, Options], least: int) -> list[str]:
        """A menu for each choice so far, and one more."""
        chosen = []
        with self.row():
            for number, place in enumerate(self.places(name)):
                blank = "Choose…" if number < least else "Nothing more"
                chosen.append(
                    self.choose(place, labels[number > 0], groups=groups, blank=blank, required=number < least)
                )
        return [value for value in chosen if value]

    def text(
        self, name: str, label: str, suggestions: Iterable[str] = (), *, required: bool = True, hint: str = ""
    ) -> str:
        value = self.given.get(name, "").strip()
        self._add(Control("text", name, label, value, suggestions=list(suggestions), hint=hint), required)
        return value

    def number(self, name: str, label: str, default: int, hint: str = "") -> str:
        value = self.given.get(name, str(default))
        self._add(Control("number", name, label, value, hint=hint), required=True)
        return value

    def switch(self, name: str, label: str, default: bool = False) -> bool:
        value = bool(self.given.get(name, default))
        self._add(Control("checkbox", name, label, "on" if value else ""), required=False)
        return value

    @contextmanager
    def row(self) -> Iterator[None]:
        """The controls that are asked for inside stand side by side."""
        self.rows.append([])
        self._in_row = True
        yield
        self._in_row = False

    def require_complete(self) -> None:
        if self.missing:
            raise Invalid(f"“{self.missing[0]}” still needs an answer.")

    def _add(self, control: Control, required: bool) -> None:
        if not self._in_row:
            self.rows.append([])
        self.rows[-1].append(control)
        if required and not control.value:
            self.missing.append(control.label)


def as_given(settings: object, prefix: str = "") -> dict[str, str]:
    """Nested settings as the form would post them: {"of": ["a"]} becomes {"of.0": "a"}."""
    if isinstance(settings, Mapping | list | tuple):
        items = settings.items() if isinstance(settings, Mapping) else enumerate(settings)
        return {name: text for key, value in items for name, text in as_given(value, f"{prefix}{key}.").items()}
    return {prefix.removesuffix("."): "" if settings is None or settings is False else str(settings)}
