"""The log of what members did."""

from typing import Any

from django.db import models

from investigations.models.investigations import Authored


class Activity(Authored):
    """One entry. Entries are only ever added, and go only when their investigation is deleted."""

    kind = models.CharField(max_length=30)
    text = models.TextField(help_text="Follows the author's name: 'uploaded permits.csv'.")
    snapshot = models.ForeignKey("LeadSnapshot", null=True, blank=True, on_delete=models.CASCADE, related_name="+")

    class Meta:
        verbose_name_plural = "activity"

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("An activity entry cannot be changed.")
        super().save(*args, **kwargs)
