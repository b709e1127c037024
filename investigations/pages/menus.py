"""A form whose later menus depend on the earlier ones. Asking for a control also gives its present value."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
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
        value = value if value in values else next(iter(values), "")
        self._add(
            Control(
                "select",
                name,
                label,
                value,
                [(title, list(group.items())) for title, group in parts.items() if group],
                hint=hint,
            ),
            required,
        )
        return value

    def several(self, name: str, labels: tuple[str, str], groups: Mapping[str, Options], least: int) -> list[str]:
        """A menu for each choice so far, and one more."""
        chosen: list[str] = []
        with self.row():
            while value := self.choose(
                f"{name}.{len(chosen)}",
                labels[bool(chosen)],
                groups=groups,
                blank="Choose…" if len(chosen) < least else "Nothing more",
                required=len(chosen) < least,
            ):
                chosen.append(value)
        return chosen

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
            raise Invalid(f"“{self.missing[0]}” is still empty.")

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
