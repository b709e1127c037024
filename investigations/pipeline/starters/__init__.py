"""Recipes for well-known stories, which only ask which column is which."""

from investigations.pipeline.starters import donors, homestead, valuation
from investigations.pipeline.starters.questions import Question, Starter

STARTERS = {"homestead": homestead.STARTER, "valuation": valuation.STARTER, "donors": donors.STARTER}

__all__ = ["STARTERS", "Question", "Starter"]
