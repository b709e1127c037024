"""Background work. The row is the truth; the broker's message carries only its id."""

import uuid
from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

from investigations.models.investigations import Authored

# Longer than a worker takes to start.
UNATTENDED_AFTER = timedelta(seconds=15)


class Job(Authored):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.QUEUED, State.RUNNING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    kind = models.CharField(max_length=30)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True, help_text="What it is doing, or why it failed.")
    result = models.JSONField(default=dict)
    queue = models.CharField(max_length=10, default="heavy")
    attempt = models.PositiveIntegerField(default=0, help_text="Only the latest attempt may publish.")
    losses = models.PositiveIntegerField(default=0, help_text="How many attempts ended without a word.")
    seen_at = models.DateTimeField(default=timezone.now, help_text="When it was last sent, or its last heartbeat.")
    worker = models.CharField(max_length=255, blank=True)
    steps = models.JSONField(default=dict, help_text="What earlier attempts finished, for the next to skip.")
    parent = models.ForeignKey("self", null=True, blank=True, on_delete=models.CASCADE, related_name="slices")
    waiting = models.BooleanField(default=False, help_text="Running, but held by no worker until its slices are done.")
    finished_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"

    @property
    def is_unfinished(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def is_unattended(self) -> bool:
        """It has waited a while, and not behind other work."""
        lately = timezone.now() - UNATTENDED_AFTER
        if self.state != self.State.QUEUED or self.created_at > lately:
            return False
        ahead = Job.objects.filter(Q(queue=self.queue) | Q(investigation_id=self.investigation_id))
        at_work = Q(state=self.State.RUNNING, waiting=False, seen_at__gt=lately)
        return not ahead.filter(at_work | Q(state=self.State.DONE, finished_at__gt=lately)).exists()
