"""Uploaded files, and the tables read from them."""

from django.db import models

from investigations.models.investigations import Authored


class Dataset(Authored):
    """The original bytes, never changed. Next month's file is a new dataset with the same name."""

    name = models.SlugField(max_length=60, help_text="What the recipe calls it.")
    file_name = models.CharField(max_length=255)
    size = models.BigIntegerField()
    checksum = models.CharField(max_length=64, help_text="SHA-256 of the original.")
    folder = models.CharField(max_length=200, help_text="Where the file store keeps the original.")
    reading = models.ForeignKey("Reading", null=True, blank=True, on_delete=models.SET_NULL, related_name="+")
    is_list = models.BooleanField(
        default=False, help_text="Uploaded as the list to check: suggests the primary dataset."
    )
    replaced_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.file_name


class Reading(models.Model):
    """The table that one set of options made from a dataset. A correction makes a new one, so old runs keep theirs."""

    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="readings")
    options = models.JSONField(default=dict)
    folder = models.CharField(max_length=200)
    rows = models.BigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"reading {self.pk}"
