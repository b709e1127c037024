"""A view of the list: its filters and its order, as the page's address, the API and the export all spell them."""

import math
import operator
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from django.http import QueryDict

from investigations.errors import Invalid
from investigations.models import Status
from investigations.pipeline.values import typed_number
from scoring import DETECTORS

LABELLED = {
    "me": "Labelled by me",
    "not_me": "Not labelled by me",
    "anyone": "Labelled by anyone",
    "nobody": "Labelled by nobody",
    "disputed": "Labels disagree",
}
MARKED = {"new": "New in this file", "changed": "Changed since labelled"}
# Two-character signs come first, so that ">=" is not read as ">" and a value that starts with "=".
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
SCORE, TEAM_LABEL = "score", "team_label"
DEFAULT_SORT = f"-{SCORE}"
LONGEST_SEARCH, MOST_CONDITIONS = 200, 20


@dataclass(frozen=True)
class View:
    search: str = ""
    status: str = ""
    assignee: str = ""
    labelled: str = ""
    marked: str = ""
    matched: str = ""
    where: tuple[str, ...] = ()
    sort: str = DEFAULT_SORT

    def __post_init__(self) -> None:
        for name, choices in [("status", Status.values), ("labelled", [*LABELLED]), ("marked", [*MARKED])]:
            if getattr(self, name) not in ("", *choices):
                raise Invalid(f"{name} must be one of {', '.join(choices)}.")
        if self.assignee not in ("", "me", "nobody") and not (self.assignee.isdecimal() and len(self.assignee) < 19):
            raise Invalid("assignee must be me, nobody, or a member's user id.")
        if len(self.search) > LONGEST_SEARCH or len(self.where) > MOST_CONDITIONS:
            raise Invalid(f"Use at most {LONGEST_SEARCH} characters to search, and {MOST_CONDITIONS} conditions.")

    @classmethod
    def parse(cls, query: QueryDict) -> View:
        names = ("search", "status", "assignee", "labelled", "marked", "matched")
        words = {name: query.get(name, "").strip() for name in names}
        where = tuple(dict.fromkeys(filter(None, query.getlist("where"))))
        return cls(**words, where=where, sort=query.get("sort") or DEFAULT_SORT)

    def parameters(self) -> list[tuple[str, str]]:
        """The other way: what `parse` reads, without the defaults."""
        plain = vars(View())
        chosen = {name: value for name, value in vars(self).items() if value != plain[name]}
        return [(name, one) for name, value in chosen.items() for one in (value if name == "where" else [value])]


@dataclass(frozen=True)
class Condition:
    """`NAME>=VALUE`. The name is looked up among those that exist, and is never used as anything but a key."""

    name: str
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str, names: Collection[str]) -> Condition:
        for name in sorted(names, key=len, reverse=True):
            rest = text.removeprefix(name).lstrip() if text.startswith(name) else ""
            if sign := next((sign for sign in COMPARISONS if rest.startswith(sign)), None):
                return cls(name, sign, rest.removeprefix(sign).strip())
        raise Invalid(f"“{text}” must be a measure's name, one of {' '.join(COMPARISONS)}, and a value.")

    @property
    def number(self) -> float:
        if math.isnan(number := typed_number(self.value)):
            raise Invalid(f"Compare {self.name} with a plain number such as 1250.5, not “{self.value}”.")
        return number


def column_title(name: str) -> str:
    return DETECTORS[name].title if name in DETECTORS else {SCORE: "Score", TEAM_LABEL: "Team's label"}.get(name, name)
