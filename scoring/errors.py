"""The one error that scoring shows to users."""


class ScoringError(ValueError):
    """Something about the measures, labels or settings that a person can put right."""
