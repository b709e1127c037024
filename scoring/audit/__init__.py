"""Checks what a model leans on, whether the parts of its input are columns, words or regions of a photo."""

from scoring.audit.columns import column_kinds, explain_rows
from scoring.audit.explanations import Explanation, exact, lime
from scoring.audit.findings import Audit, Finding, Kind, Role, Scope, audit
from scoring.audit.sensitive import Group, StandIn, representation, stand_ins

__all__ = [
    "Audit",
    "Explanation",
    "Finding",
    "Group",
    "Kind",
    "Role",
    "Scope",
    "StandIn",
    "audit",
    "column_kinds",
    "exact",
    "explain_rows",
    "lime",
    "representation",
    "stand_ins",
]
