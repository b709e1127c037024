"""Measures, unusualness, learning from labels and explanations, without Django."""

from importlib import import_module
from typing import Any

# Names load on first use, so that a web process never pays for scikit-learn or numba.
_MODULE_OF = {
    "DETECTORS": "scoring.options",
    "Explanation": "scoring.explain",
    "Formula": "scoring.formula.model",
    "FormulaRegressor": "scoring.formula.regressor",
    "Model": "scoring.model",
    "Ranker": "scoring.ranker",
    "RankerOptions": "scoring.options",
    "Ranking": "scoring.ranking",
    "Reason": "scoring.explain",
    "ScoringError": "scoring.errors",
    "TextClassifier": "scoring.text.classifier",
}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'scoring' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)
