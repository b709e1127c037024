"""What people decide. It is tied to source rows, is never written by a job, and keeps its history as new rows."""

from django.db import models

from investigations.models.accounts import User
from investigations.models.investigations import Authored, Investigation, Membership


class LeadSnapshot(models.Model):
    """A lead as it stood when somebody decided about it. In any run it belongs to the lead with most of its rows."""

    investigation = models.ForeignKey(Investigation, on_delete=models.CASCADE, related_name="+")
    lead_id = models.CharField(max_length=13)
    fingerprint = models.BigIntegerField()
    row_keys = models.JSONField()
    title = models.TextField()
    subtitle = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["investigation", "lead_id", "fingerprint"], name="one_snapshot_a_version")
        ]

    def __str__(self) -> str:
        return self.lead_id


class Decision(Authored):
    snapshot = models.ForeignKey(LeadSnapshot, on_delete=models.CASCADE, related_name="+")

    class Meta:
        abstract = True


class Label(Decision):
    """One member's suspiciousness. Her latest counts; no value withdraws it."""

    LOWEST, HIGHEST = 0, 10

    value = models.PositiveSmallIntegerField(null=True, blank=True)
    settles = models.BooleanField(default=False, help_text="An editor's ruling, which stands in for the team's mean.")

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(value__lte=10), name="label_at_most_ten")]

    def __str__(self) -> str:
        return f"label {self.pk}"


class Note(Decision):
    text = models.TextField()

    def __str__(self) -> str:
        return f"note {self.pk}"


class Status(models.TextChoices):
    NEW = "new", "New"
    CHECKING = "checking", "Checking"
    RECORDS_REQUESTED = "records_requested", "Records requested"
    COMMENT_SOUGHT = "comment_sought", "Comment sought"
    CONFIRMED = "confirmed", "Confirmed"
    RULED_OUT = "ruled_out", "Ruled out"


class StatusChange(Decision):
    status = models.CharField(max_length=20, choices=Status)
    reason = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.status


class Assignment(Decision):
    assignee = models.ForeignKey(User, null=True, blank=True, on_delete=models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"assignment {self.pk}"


class RecordsRequest(Authored):
    agency = models.CharField(max_length=200)
    number = models.CharField(max_length=100, blank=True)
    sent_on = models.DateField()
    due_on = models.DateField(null=True, blank=True)
    answered_on = models.DateField(null=True, blank=True)
    answer = models.TextField(blank=True, help_text="What came back.")
    snapshots = models.ManyToManyField(LeadSnapshot, related_name="records_requests")

    def __str__(self) -> str:
        return f"{self.agency} {self.number}".strip()

    @property
    def lead_ids(self) -> list[str]:
        return sorted({snapshot.lead_id for snapshot in self.snapshots.all()})


class Verdict(Authored):
    """'Same' or 'different' on a primary row and another row. The latest on a pair counts; no value withdraws it."""

    primary = models.SlugField(max_length=60)
    dataset = models.SlugField(max_length=60)
    left_key = models.TextField()
    right_key = models.TextField()
    same = models.BooleanField(null=True)
    # As they stood when the rows were judged. A later file may give the same keys to other parties.
    left_name = models.TextField(default="")
    right_name = models.TextField(default="")

    def __str__(self) -> str:
        return f"verdict {self.pk}"


class OpenLead(models.Model):
    """The lead that a member is looking at and the one kept for her next, so that colleagues are handed others."""

    membership = models.OneToOneField(Membership, primary_key=True, on_delete=models.CASCADE, related_name="+")
    lead_id = models.CharField(max_length=13)
    next_lead_id = models.CharField(max_length=13, default="")
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.lead_id
