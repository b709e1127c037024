"""Fitted formulas, ratio studies, and the audits of models."""

from django.db import models

from investigations.models.accounts import User
from investigations.models.investigations import Authored
from investigations.models.results import Ranking


class Study(Authored):
    """The latest result for one of the recipe's formulas or ratio studies. With no name: the formula on the labels."""

    name = models.CharField(max_length=100, blank=True)
    signature = models.CharField(max_length=200, help_text="Changes exactly when the study must be made again.")
    folder = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.name or "formula on the labels"


class Audit(Authored):
    """What a ranking and the formulas of its day lean on, judged by the marks of that day."""

    ranking = models.ForeignKey(Ranking, null=True, blank=True, on_delete=models.CASCADE, related_name="audits")
    marks = models.JSONField()
    report = models.JSONField()
    failed = models.BooleanField(help_text="Whether the ranking fails.")
    accepted_by = models.ForeignKey(User, null=True, blank=True, on_delete=models.PROTECT, related_name="+")
    accepted_because = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"audit {self.pk}"

    @property
    def holds_back(self) -> bool:
        return self.failed and self.accepted_by_id is None
