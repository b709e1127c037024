"""Text and photo models: their settings, their latest training, and the measures that come from them."""

import hashlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

from django.db.models import Count, Max, QuerySet

from investigations import access, files
from investigations.errors import Invalid, NotFound
from investigations.models import Classifier, Correction, Drawing, Job, Membership, Role, Training
from investigations.pipeline import Recipe
from investigations.pipeline.classifiers import PhotoSettings, Settings, parse_settings
from investigations.pipeline.measures import Learned
from investigations.selectors import albums, recipes
from investigations.selectors.jobs import kept_folder, list_jobs
from scoring.photos.model import PhotoModel

if TYPE_CHECKING:
    from scoring.text.model import TextModel

MODEL, SCORES = "model.npz", "scores.csv"
CHANGES = {
    "settings": "The settings have changed.",
    "file": "The file has been replaced or read again.",
    "photos": "The photos have been replaced.",
    "corrections": "There are new corrections.",
    "boxes": "Boxes have been drawn.",
}


@dataclass
class Taught:
    """A classifier with all that a page or the API says about it."""

    member: Membership
    classifier: Classifier

    @cached_property
    def settings(self) -> Settings:
        return parse_settings(self.classifier.settings)

    @cached_property
    def training(self) -> Training | None:
        return self.classifier.trainings.select_related("accepted_by").order_by("pk").last()

    @property
    def trained(self) -> Training:
        if self.training is None:
            raise Invalid(f"“{self.classifier}” has not been trained yet.")
        return self.training

    @property
    def cleared(self) -> Training:
        if self.trained.holds_back:
            raise Invalid(f"“{self.classifier}” fails its audit. Mend it, or ask an editor to accept it.")
        return self.trained

    @cached_property
    def job(self) -> Job | None:
        return list_jobs(self.member).filter(kind="train", arguments__classifier=self.classifier.pk).first()

    @cached_property
    def column_job(self) -> Job | None:
        jobs = list_jobs(self.member).filter(kind="score_column", arguments__classifier=self.classifier.pk)
        return jobs.filter(author=self.member.user).first()

    @property
    def state(self) -> str:
        if self.job and self.job.is_unfinished:
            return "training"
        if self.training is None:
            return "untrained"
        return "fails its audit" if self.training.holds_back else "ready"

    @property
    def classes(self) -> list[str]:
        """Those that a correction may give."""
        named = self.settings.classes if isinstance(self.settings, PhotoSettings) else ()
        return sorted({*named, *(self.training.report["classes"] if self.training else ())})

    @cached_property
    def measures(self) -> list[Learned]:
        recipe, mine = recipes.current(self.member), self.classifier.trainings.only("classifier")
        names = {training.file_name for training in mine}
        return [measure for measure in (recipe.learned_measures if recipe else ()) if measure.model in names]

    @property
    def measures_are_behind(self) -> bool:
        return any(measure.model != self.trained.file_name for measure in self.measures)

    @property
    def changes(self) -> list[str]:
        """Why training again would give another model."""
        if self.training is None:
            return []
        then, now = self.training.inputs, self.inputs()
        return [sentence for part, sentence in CHANGES.items() if then.get(part) != now.get(part)]

    def has_todays_photos(self, training: Training) -> bool:
        """A photo model holds its scores by file name, and in a new zip a name may be another photo's."""
        return bool(training.inputs.get("photos") == self.inputs().get("photos"))

    def inputs(self) -> dict[str, str]:
        reading = albums.readings(self.member).get(self.settings.dataset)
        parts: dict[str, object] = {
            "settings": self.settings.model_dump_json(exclude={"name"}),
            "file": reading and reading.folder,
            "corrections": self.classifier.corrections.aggregate(Count("pk"), Max("created_at")),
        }
        if isinstance(self.settings, PhotoSettings):
            album = albums.list_albums(self.member).filter(dataset=self.settings.dataset).first()
            drawn = access.owned(self.member, Drawing).aggregate(Count("pk"), Max("created_at"))
            parts |= {"photos": album and album.folder, "boxes": drawn}
        return {part: hashlib.sha256(str(value).encode()).hexdigest()[:16] for part, value in parts.items()}

    def corrections(self) -> QuerySet[Correction]:
        access.require(self.member, Role.REPORTER)
        return self.classifier.corrections.select_related("author").order_by("-pk")

    def audited_file(self, number: int, ending: str) -> Path:
        """An audited photo as `jpg`, or its overlay as `png`."""
        if ending not in ("jpg", "png") or not 0 <= number < len(self.trained.report.get("photos", ())):
            raise NotFound("There is no such photo in this audit.")
        return files.local(self.trained.folder) / f"{number}.{ending}"

    def scores_file(self, job_id: UUID) -> Path:
        access.require(self.member, Role.REPORTER)
        jobs = list_jobs(self.member).filter(kind="score_column", arguments__classifier=self.classifier.pk)
        folder = kept_folder(access.one(jobs.filter(state=Job.State.DONE), "finished scoring", pk=job_id))
        if folder is None:
            raise NotFound("Scores are kept for a day. Score the column again.")
        return folder / SCORES


def list_classifiers(member: Membership, medium: str | None = None) -> list[Taught]:
    rows = access.owned(member, Classifier).filter(**({"medium": medium} if medium else {}))
    return [Taught(member, classifier) for classifier in rows.order_by("pk")]


def get_classifier(member: Membership, classifier_id: int, medium: str | None = None) -> Taught:
    rows = access.owned(member, Classifier).filter(**({"medium": medium} if medium else {}))
    return Taught(member, access.one(rows, f"{medium or 'text or photo'} model", pk=classifier_id))


def model_file(training: Training) -> Path:
    return files.local(training.folder) / MODEL


def model_files(member: Membership, recipe: Recipe) -> dict[str, Path]:
    """The files of the models that the recipe's measures name, less any that is held back or out of date."""
    wanted = {measure.model for measure in recipe.learned_measures}
    trainings = (each for each in access.owned(member, Training) if each.file_name in wanted) if wanted else ()
    return {
        training.file_name: model_file(training)
        for training in trainings
        if not training.holds_back and Taught(member, training.classifier).has_todays_photos(training)
    }


@lru_cache(maxsize=4)
def text_model(file: Path) -> TextModel:
    from scoring.text.model import TextModel

    return TextModel.load(file)


@lru_cache(maxsize=4)
def photo_model(file: Path) -> PhotoModel:
    return PhotoModel.load(file)
