"""Which rows belong to which lead."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

import numpy as np

from scoring.measures.categories import Flags, Numbers, Positions

if TYPE_CHECKING:
    from linkage import Links


@dataclass(frozen=True)
class Members:
    """One dataset's rows, ordered by lead and then by key, each at most once in a lead.

    `pair` is the row's best link and `primary_row` that link's other end. Without a link, `pair` is -1.
    """

    lead: Positions
    row: Positions
    primary_row: Positions
    pair: Positions
    probability: Numbers

    @classmethod
    def none(cls) -> Members:
        empty = np.empty(0, dtype=np.int64)
        return cls(empty, empty, empty, empty, np.empty(0))

    def take(self, chosen: Positions | Flags) -> Members:
        return Members(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def renumbered(self, numbers: Positions) -> Members:
        """With each lead given its new number. Leads numbered -1 are left out."""
        moved = replace(self, lead=numbers[self.lead])
        return moved.take(np.argsort(moved.lead, kind="stable")[np.count_nonzero(moved.lead < 0) :])


@dataclass(frozen=True)
class Leads:
    """Leads numbered from 0, their rows by dataset (the primary first), and the links that brought those together."""

    size: int
    members: Mapping[str, Members]
    links: Mapping[str, Links]

    @property
    def primary(self) -> Members:
        return next(iter(self.members.values()))

    @property
    def starts(self) -> Positions:
        """Where each lead's rows begin among the primary members."""
        return np.flatnonzero(np.diff(self.primary.lead, prepend=-1))

    def select(self, chosen: Positions) -> Leads:
        """These leads, numbered in this order."""
        if np.array_equal(chosen, np.arange(self.size)):
            return self
        numbers = np.full(self.size, -1)
        numbers[chosen] = np.arange(len(chosen))
        return Leads(len(chosen), {name: rows.renumbered(numbers) for name, rows in self.members.items()}, self.links)
