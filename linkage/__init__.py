"""Tables in, links and link groups out: finds the rows that name the same party, with no labels and no tuning."""

import importlib
from typing import TYPE_CHECKING

from linkage.spec import KINDS, Field, LinkError, LinkSpec, Verdict

if TYPE_CHECKING:
    from linkage.common import CommonValue, common_values
    from linkage.groups import Groups, Members, group
    from linkage.guess import guess_fields, guess_kinds
    from linkage.links import Evidence, FieldEvidence, Links
    from linkage.stages import STAGES, link, run_stage, slice_count

# Goes up when a wrong match is mended, so that links stored by an earlier revision are found again.
REVISION = 2

__all__ = [
    "KINDS",
    "REVISION",
    "STAGES",
    "CommonValue",
    "Evidence",
    "Field",
    "FieldEvidence",
    "Groups",
    "LinkError",
    "LinkSpec",
    "Links",
    "Members",
    "Verdict",
    "common_values",
    "group",
    "guess_fields",
    "guess_kinds",
    "link",
    "run_stage",
    "slice_count",
]

_MODULES = {
    "common": ("CommonValue", "common_values"),
    "groups": ("Groups", "Members", "group"),
    "guess": ("guess_fields", "guess_kinds"),
    "links": ("Evidence", "FieldEvidence", "Links"),
    "stages": ("STAGES", "link", "run_stage", "slice_count"),
}


def __getattr__(name: str) -> object:
    """Import on first use, so that a process which only reads links never loads the compiler."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
