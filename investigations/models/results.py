"""What jobs compute. None of it is ever changed, and all of it can be made again."""

from django.db import models

from investigations.models.datasets import Reading
from investigations.models.investigations import Authored


class LinkSet(Authored):
    """The links from the primary dataset to one other, or to itself. Runs share it until its inputs change."""

    name = models.SlugField(max_length=60)
    signature = models.CharField(max_length=64, help_text="Digest of the two readings and the link settings.")
    revision = models.PositiveSmallIntegerField(default=1)  # Of the linker that found them.
    folder = models.CharField(max_length=200)

    def __str__(self) -> str:
        return f"links to {self.name}"


class Run(Authored):
    """The link groups and measures that one recipe made from given datasets and verdicts."""

    recipe = models.JSONField()
    readings = models.ManyToManyField(Reading, related_name="runs")
    link_sets = models.ManyToManyField(LinkSet, related_name="runs")
    # Verdicts are only ever added, one at a time, so a count says which of them the run has seen.
    verdict_count = models.PositiveIntegerField(default=0)
    folder = models.CharField(max_length=200)
    lead_count = models.BigIntegerField()

    def __str__(self) -> str:
        return f"run {self.pk}"


class LinkGroup(models.Model):
    """One party's primary rows and all that is linked to them."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="link_groups")
    lead_id = models.CharField(max_length=13)
    rows = models.JSONField(help_text="Row keys by dataset name.")

    def __str__(self) -> str:
        return self.lead_id


class Ranking(Authored):
    """A model and every lead's score. A run is visible only once a ranking of it has been published."""

    # What people call it: 1, 2, 3 within its investigation.
    number = models.PositiveIntegerField()
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="rankings")
    kind = models.CharField(max_length=20)
    label_count = models.PositiveIntegerField()
    folder = models.CharField(max_length=200)

    def __str__(self) -> str:
        return f"ranking {self.number}"
