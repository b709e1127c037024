"""The detectors of unusualness by name, and the settings of a ranker's label-free work."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from scoring.errors import ScoringError

Progress = Callable[[float, str], None]


@dataclass(frozen=True)
class Detector:
    title: str
    description: str
    share: float  # of the default blend


DETECTORS = {
    "pca_distance": Detector("PCA distance", "How far a lead lies from the centre along the main patterns", 0),
    "autoencoder_error": Detector("Autoencoder error", "How badly a small network rebuilds a lead's patterns", 0),
    "pca_autoencoder": Detector(
        "PCA and autoencoder", "The mean of a lead's ranks on PCA distance and autoencoder error", 0
    ),
    "tails": Detector("Extreme values", "How far into the tails a lead's measures are, added up", 3),
    "near_16": Detector("Far from the crowd", "The distance to the nearest of 16 random leads", 4),
    "near_128": Detector("Far from any group", "The distance to the nearest of 128 random leads", 1),
    "isolation": Detector("One of a kind", "How far a lead is from the few leads most like it", 1),
    "local_isolation": Detector(
        "Odd among its kind", "How much more isolated a lead is than the leads most like it", 0
    ),
    "mismatch": Detector("Measures disagree", "How far each measure is from what the lead's others predict", 1),
}
UNUSUALNESS = "unusualness"
UNUSUALNESS_TITLE = "Overall unusualness"

# Under 1 a Minkowski distance is no distance, and over 16 it is the largest component alone.
POWER_RANGE = (1, 16)


@dataclass(frozen=True)
class RankerOptions:
    components: int = 8
    power: float = 2.0
    weights: Mapping[str, float] | None = None  # detector -> share of the blend; unnamed detectors get none
    left_out: Sequence[str] = ()  # names of measures

    def __post_init__(self) -> None:
        if self.components < 1:
            raise ScoringError(f"The number of components must be 1 or more, not {self.components}.")
        if not POWER_RANGE[0] <= self.power <= POWER_RANGE[1]:
            raise ScoringError(f"The power must be from {POWER_RANGE[0]} to {POWER_RANGE[1]}, not {self.power}.")
        for name, weight in (self.weights or {}).items():
            if name not in DETECTORS:
                raise ScoringError(f"There is no score called {name!r}. Choose from: {', '.join(DETECTORS)}.")
            if not 0 <= weight < math.inf:
                raise ScoringError(f"The weight of {name} must be 0 or more, not {weight}.")
        if self.weights and not any(self.weights.values()):
            raise ScoringError("Every weight is 0. Give at least one score a weight above 0.")

    @property
    def shares(self) -> dict[str, float]:
        """Each detector's share of overall unusualness; they add up to 1."""
        weights = self.weights or {name: detector.share for name, detector in DETECTORS.items()}
        return {name: weights.get(name, 0) / sum(weights.values()) for name in DETECTORS}
