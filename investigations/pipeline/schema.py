"""What every part of a recipe has in common, and the error for a recipe that cannot be followed."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

Name = Annotated[str, StringConstraints(min_length=1, max_length=500)]


class RecipeError(ValueError):
    """A recipe that is malformed or does not fit its files. The text is written for the user."""


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_max_length=5000)
