"""One story's workspace, and who belongs to it."""

import uuid

from django.db import models

from investigations.models.accounts import User


class Role(models.TextChoices):
    """Weakest first: each role may do all that the ones before it may."""

    VIEWER = "viewer"
    REPORTER = "reporter"
    EDITOR = "editor"


STRENGTH = {role: place for place, role in enumerate(Role.values)}


class Investigation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=200)
    guide = models.TextField(blank=True, help_text="What 0, 5 and 10 mean here.")
    hide_labels = models.BooleanField(default=True, help_text="Hide colleagues' labels until one's own is given.")
    recipe = models.JSONField(null=True, blank=True)
    # The one pointer that a retrain moves.
    ranking = models.ForeignKey("Ranking", null=True, blank=True, on_delete=models.SET_NULL, related_name="+")
    # Kept here because even the newest ranking goes when its file is deleted, and no number may be used twice.
    last_ranking_number = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    investigation = models.ForeignKey(Investigation, on_delete=models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["investigation", "user"], name="one_membership_each")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"

    def has(self, role: Role) -> bool:
        return STRENGTH[self.role] >= STRENGTH[role]

    @property
    def is_reporter(self) -> bool:
        return self.has(Role.REPORTER)

    @property
    def is_editor(self) -> bool:
        return self.has(Role.EDITOR)


class Authored(models.Model):
    """Something that a member made in an investigation."""

    investigation = models.ForeignKey(Investigation, on_delete=models.CASCADE, related_name="+")
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
