"""How the OpenAPI schema names operations and describes refusals."""

import inspect
import re
from typing import Any

from drf_spectacular.openapi import AutoSchema

from investigations.api.replies import CODES, Refusal


class Schema(AutoSchema):
    def get_operation_id(self) -> str:
        resource = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type(self.view).__name__.removesuffix("View"))
        return f"{self.method}_{resource}".lower()

    def get_description(self) -> str:  # type: ignore[override]
        """Only what the method itself says: a view would inherit its base class's notes for programmers."""
        return inspect.cleandoc(getattr(self.view, self.method.lower()).__doc__ or "")

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.rpartition(".")[2].replace("_", " ")]

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        refusals = {str(status): self._get_response_for_code(Refusal, str(status)) for status in CODES}  # type: ignore[no-untyped-call]
        return {**refusals, **super()._get_response_bodies(direction)}
