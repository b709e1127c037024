"""Turns explanations into each kind's score, benchmark and ratio, and says whether the model fails."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from scoring.audit.explanations import Explanation, Floats

Role = Literal["relevant", "irrelevant", "sensitive"]
Scope = Literal["all", "top", "right", "wrong"]

# Right and wrong predictions are few and chosen by people, so they inform and do not decide.
DECIDING_SCOPES: dict[Scope, str] = {"all": "overall", "top": "at the top"}
SENSITIVE_LIMIT = 0.05
CONFIDENCE = 0.95
LEADING_PARTS = 5


@dataclass(frozen=True)
class Kind:
    """Parts that people have put together and given a role. Kinds may overlap, as windows do with a house."""

    name: str
    role: Role
    parts: frozenset[str]


@dataclass(frozen=True)
class Finding:
    """One kind over one set of inputs. The ratio is None where the kind is absent, the interval where it is unknown."""

    kind: str
    role: Role
    scope: Scope
    inputs: int
    score: float
    benchmark: float
    ratio: float | None
    low: float | None
    high: float | None
    leading: tuple[tuple[str, float], ...]  # the kind's heaviest parts, each with its share of all explanations
    failed: bool


@dataclass(frozen=True)
class Audit:
    findings: tuple[Finding, ...]
    failed: bool
    reasons: tuple[str, ...]


def audit(kinds: Sequence[Kind], explained: Mapping[Scope, Sequence[Explanation]]) -> Audit:
    """Fails a model when an irrelevant kind's ratio is surely above 1, or a sensitive kind's score is above 5%."""
    findings: list[Finding] = []
    for scope, explanations in explained.items():
        if len(explanations):
            parts = _part_table(explanations)
            findings += [_finding(kind, scope, parts, len(explanations)) for kind in kinds]
    worst = {finding.kind: finding for finding in sorted(findings, key=lambda each: each.score) if finding.failed}
    reasons = tuple(_reason(finding) for finding in reversed(worst.values()))
    return Audit(tuple(findings), bool(reasons), reasons)


def _part_table(explanations: Sequence[Explanation]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "input": np.repeat(np.arange(len(explanations)), [len(each.parts) for each in explanations]),
            "part": pd.Categorical([part for each in explanations for part in each.parts]),
            "weight": np.abs(np.concatenate([each.weights for each in explanations])),
            "size": np.concatenate([each.sizes for each in explanations]),
        }
    )


def _finding(kind: Kind, scope: Scope, parts: pd.DataFrame, inputs: int) -> Finding:
    own = parts[parts["part"].isin(kind.parts)]
    own_weight, weight, own_size, size = (
        np.bincount(table["input"], table[column], inputs).astype(np.float64)
        for column in ("weight", "size")
        for table in (own, parts)
    )
    score, benchmark = _share(own_weight, weight), _share(own_size, size)
    ratio = score / benchmark if benchmark else None
    low = high = None
    if ratio is not None and inputs > 1:
        # The delta method: each input's pull on the ratio of two shares, inputs being independent and parts not.
        pull = (_pull(own_weight, weight) - ratio * _pull(own_size, size)) / benchmark
        margin = float(stdtrit(inputs - 1, (1 + CONFIDENCE) / 2) * pull.std(ddof=1) / np.sqrt(inputs))
        low, high = max(ratio - margin, 0.0), min(ratio + margin, 1 / benchmark)
    heaviest = own.groupby("part", observed=True)["weight"].sum().nlargest(LEADING_PARTS)
    leading = tuple((str(part), float(total / weight.sum())) for part, total in heaviest.items() if total > 0)
    # A kind that is the whole input has a ratio of exactly 1, and yet the model leans on nothing else.
    too_heavy = (low is not None and low > 1) or (score > 0 and benchmark == 1)
    limits = {"relevant": False, "irrelevant": too_heavy, "sensitive": score > SENSITIVE_LIMIT}
    failed = scope in DECIDING_SCOPES and limits[kind.role]
    return Finding(kind.name, kind.role, scope, inputs, score, benchmark, ratio, low, high, leading, failed)


def _share(own: Floats, whole: Floats) -> float:
    return float(own.sum() / whole.sum()) if whole.any() else 0.0


def _pull(own: Floats, whole: Floats) -> Floats:
    return (own - _share(own, whole) * whole) / whole.mean() if whole.any() else np.zeros(len(whole))


def _reason(finding: Finding) -> str:
    names = [part for part, _ in finding.leading]
    subject = finding.kind if names == [finding.kind] else f"{finding.kind} ({', '.join(names)})"
    limit = (
        f"the limit for what is sensitive is {SENSITIVE_LIMIT:.0%}"
        if finding.role == "sensitive"
        else f"that is {finding.ratio:.1f} times its share of the input, though it is marked irrelevant"
    )
    return f"{subject}: {finding.score:.1%} of the explanations {DECIDING_SCOPES[finding.scope]}; {limit}."
