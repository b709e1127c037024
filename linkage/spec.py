"""What a caller asks for: the fields to compare, what "same" means, and people's verdicts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

Kind = Literal["name", "address", "date", "identifier", "text"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Progress = Callable[[float, str], None] | None

LOWEST_PROBABILITY = 0.01  # Weaker pairs are not stored, so no cut-off can be lower.
SURE = 0.9  # Only a link this likely may join two primary rows into one party.
MOST_FIELDS = 12  # A pair's levels, one for each field, must fit in one unsigned 64-bit number.
MOST_INDEXES = 256
HASH_SIZES = {"minhash": range(1, 9), "hyperplanes": range(4, 65)}


class LinkError(ValueError):
    """A request that cannot be linked, in words meant for the user."""


@dataclass(frozen=True)
class Field:
    """One thing to compare, and the columns that hold it in each table."""

    kind: Kind
    left: tuple[str, ...]
    right: tuple[str, ...]

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise LinkError(f"“{self.kind}” is not a kind of field. Use one of: {', '.join(KINDS)}.")
        if not self.left or not self.right:
            raise LinkError(f"The {self.kind} field needs at least one column from each file.")

    @property
    def label(self) -> str:
        return " + ".join(self.left)


@dataclass(frozen=True)
class LinkSpec:
    """How to link two tables. `hash_size` and `indexes` follow the tables' size when left out."""

    fields: tuple[Field, ...]
    same: Literal["person", "household"] = "person"
    min_probability: float = 0.5
    family: Literal["minhash", "hyperplanes"] = "minhash"
    hash_size: int | None = None
    indexes: int | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 1 <= len(self.fields) <= MOST_FIELDS:
            raise LinkError(f"Choose between 1 and {MOST_FIELDS} fields to match on, not {len(self.fields)}.")
        if self.same not in ("person", "household"):
            raise LinkError(f"“Same” means person or household, not “{self.same}”.")
        if not LOWEST_PROBABILITY <= self.min_probability <= 1:
            raise LinkError(f"The cut-off must be between {LOWEST_PROBABILITY} and 1, not {self.min_probability}.")
        if self.family not in HASH_SIZES:
            raise LinkError(f"The hash family is minhash or hyperplanes, not “{self.family}”.")
        sizes = HASH_SIZES[self.family]
        if self.hash_size is not None and self.hash_size not in sizes:
            raise LinkError(f"The hash size for {self.family} must be {sizes[0]} to {sizes[-1]}, not {self.hash_size}.")
        if self.indexes is not None and not 1 <= self.indexes <= MOST_INDEXES:
            raise LinkError(f"The number of indexes must be 1 to {MOST_INDEXES}, not {self.indexes}.")

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`, after a trip through JSON."""
        fields = tuple(Field(each["kind"], tuple(each["left"]), tuple(each["right"])) for each in stored["fields"])
        return cls(**{**stored, "fields": fields, "ignore": tuple(stored["ignore"]), "keep": tuple(stored["keep"])})


@dataclass(frozen=True)
class Verdict:
    """A person's decision on two rows, given by their positions."""

    left: int
    right: int
    same: bool
