"""What the database holds. Tables, links, measures and scores are files, which these rows point to."""

from investigations.models.accounts import User
from investigations.models.activity import Activity
from investigations.models.classifiers import Album, Classifier, Correction, Drawing, Training
from investigations.models.datasets import Dataset, Reading
from investigations.models.decisions import (
    Assignment,
    Label,
    LeadSnapshot,
    Note,
    OpenLead,
    RecordsRequest,
    Status,
    StatusChange,
    Verdict,
)
from investigations.models.investigations import Investigation, Membership, Role
from investigations.models.invitations import Invitation
from investigations.models.jobs import Job
from investigations.models.results import LinkGroup, LinkSet, Ranking, Run
from investigations.models.studies import Audit, Study
from investigations.models.tokens import Token

__all__ = [
    "Activity",
    "Album",
    "Assignment",
    "Audit",
    "Classifier",
    "Correction",
    "Dataset",
    "Drawing",
    "Investigation",
    "Invitation",
    "Job",
    "Label",
    "LeadSnapshot",
    "LinkGroup",
    "LinkSet",
    "Membership",
    "Note",
    "OpenLead",
    "Ranking",
    "Reading",
    "RecordsRequest",
    "Role",
    "Run",
    "Status",
    "StatusChange",
    "Study",
    "Token",
    "Training",
    "User",
    "Verdict",
]
