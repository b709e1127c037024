"""Where a kind of thing is in a photo."""

from dataclasses import dataclass

from scoring.errors import ScoringError


@dataclass(frozen=True)
class Box:
    """Edges are shares of the photo's width and height, from its top left corner."""

    kind: str
    left: float
    top: float
    right: float
    bottom: float

    def __post_init__(self) -> None:
        if not (0 <= self.left < self.right <= 1 and 0 <= self.top < self.bottom <= 1):
            raise ScoringError("A box must lie inside the photo, with its left before its right and its top first.")
