"""Photos, the text and photo models that a team teaches, and what people tell those models."""

from django.db import models

from investigations.models.accounts import User
from investigations.models.investigations import Authored


class Album(Authored):
    """The photos of one dataset. It goes by the dataset's name, so next month's file keeps them."""

    dataset = models.SlugField(max_length=60)
    column = models.TextField(help_text="The column of file names.")
    file_name = models.CharField(max_length=255)
    count = models.PositiveIntegerField()
    skipped = models.JSONField(help_text="A sentence on each file that was not a photo.")
    folder = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["investigation", "dataset"], name="one_album_a_dataset")]

    def __str__(self) -> str:
        return self.file_name


class Drawing(Authored):
    """The boxes that a member drew on a photo, which is known by its bytes."""

    digest = models.CharField(max_length=64)
    boxes = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["investigation", "digest"], name="one_drawing_a_photo")]

    def __str__(self) -> str:
        return f"drawing {self.pk}"


class Classifier(Authored):
    """A text or photo model as the team has set it up."""

    medium = models.CharField(max_length=10)
    name = models.CharField(max_length=100)
    settings = models.JSONField()

    def __str__(self) -> str:
        return self.name


class Correction(Authored):
    """A member's class for one text or photo. It outranks the dataset's in every later training."""

    classifier = models.ForeignKey(Classifier, on_delete=models.CASCADE, related_name="corrections")
    digest = models.CharField(max_length=64)
    subject = models.TextField(help_text="The text, or the photo's name.")
    label = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["classifier", "digest"], name="one_correction_each")]

    def __str__(self) -> str:
        return f"correction {self.pk}"


class Training(Authored):
    """One trained model, with its accuracy and its audit. Only an editor's acceptance is ever added to it."""

    classifier = models.ForeignKey(Classifier, on_delete=models.CASCADE, related_name="trainings")
    inputs = models.JSONField(help_text="Digests of what it learned from, to tell when it is out of date.")
    report = models.JSONField()
    folder = models.CharField(max_length=200)
    accepted_by = models.ForeignKey(User, null=True, blank=True, on_delete=models.PROTECT, related_name="+")
    accepted_because = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"training {self.pk}"

    @property
    def file_name(self) -> str:
        """What a recipe and a fact-check packet call it."""
        return f"model-{self.pk}.npz"

    @property
    def holds_back(self) -> bool:
        return bool(self.report["audit"]["failed"]) and self.accepted_by_id is None
