"""Setting up, correcting and training text and photo models, and making measures of them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from django.db import transaction
from django.http import FileResponse

from investigations import access, files
from investigations.errors import Invalid
from investigations.models import Classifier, Correction, Job, Membership, Role
from investigations.pipeline import Recipe, parse_measure
from investigations.pipeline.classifiers import PhotoSettings, TextSettings, parse_settings
from investigations.pipeline.editing import with_measure
from investigations.selectors import albums
from investigations.selectors import recipes as today
from investigations.selectors.classifiers import Taught, get_classifier, model_file, text_model
from investigations.selectors.evidence import LONGEST_TEXT, ScoredText, scored_text
from investigations.services import activity, jobs, recipes
from scoring.photos import require_installed


@transaction.atomic
def save(member: Membership, data: Mapping[str, Any], classifier_id: int | None = None) -> Taught:
    """Training starts at once, unless the photos have yet to be given their classes by hand."""
    access.require(member, Role.REPORTER)
    activity.lock(member)
    settings = parse_settings(data)
    albums.reading_with(member, settings.dataset, [settings.label, *getattr(settings, "columns", ())])
    if isinstance(settings, PhotoSettings):
        albums.album_of(member, settings.dataset)
    if access.owned(member, Classifier).filter(name=settings.name).exclude(pk=classifier_id or 0).exists():
        raise Invalid(f"There is already a model called “{settings.name}”. Give this one another name.")
    if classifier_id is None:
        classifier = Classifier(investigation=member.investigation, author=member.user, medium=settings.medium)
    else:
        classifier = get_classifier(member, classifier_id, settings.medium).classifier
    classifier.name, classifier.settings = settings.name, settings.model_dump(mode="json")
    classifier.save()
    activity.record(member, "model", f"{'changed' if classifier_id else 'set up'} the model “{classifier}”")
    taught = Taught(member, classifier)
    if isinstance(settings, TextSettings) or settings.label or classifier.corrections.exists():
        train(taught)
    return taught


def train(taught: Taught) -> Job:
    if isinstance(taught.settings, PhotoSettings):
        require_installed()
    return jobs.start(taught.member, "train", {"classifier": taught.classifier.pk})


def leave_out(taught: Taught, kind_name: str) -> None:
    """Takes a kind's words away from a text model, and trains it again."""
    settings = taught.settings
    if not isinstance(settings, TextSettings) or kind_name not in (
        kinds := {kind.name: kind for kind in settings.kinds}
    ):
        raise Invalid(f"There is no kind of word called “{kind_name}”.")
    ignore = list(dict.fromkeys([*settings.ignore, *kinds[kind_name].words]))
    save(taught.member, dict(settings) | {"ignore": ignore}, taught.classifier.pk)


@transaction.atomic
def accept(taught: Taught, reason: str) -> None:
    """Lets this one failed training be used. The next that fails must be accepted again."""
    access.require(taught.member, Role.EDITOR)
    training, reason = taught.trained, reason.strip()
    if not training.holds_back:
        raise Invalid("This model is not waiting to be accepted.")
    if not reason:
        raise Invalid("Say why the model may be used all the same. The reason is kept with the audit.")
    training.accepted_by, training.accepted_because = taught.member.user, reason
    training.save(update_fields=["accepted_by", "accepted_because"])
    activity.record(taught.member, "model", f"accepted “{taught.classifier}”, which failed its audit: {reason}")


@transaction.atomic
def delete(taught: Taught) -> None:
    """Runs keep their own copy of the model, so that their packets stay whole."""
    member = taught.member
    access.require(member, Role.EDITOR)
    member.investigation = activity.lock(member)
    if taught.measures:
        raise Invalid(f"The measure “{taught.measures[0].name}” comes from this model. Remove that first.")
    for folder in taught.classifier.trainings.values_list("folder", flat=True):
        transaction.on_commit(partial(files.delete, folder))
    activity.record(member, "model", f"deleted the model “{taught.classifier}”")
    taught.classifier.delete()


def add_measure(taught: Taught, dataset: str, columns: Sequence[str], name: str = "") -> None:
    """The score as a measure. A photo model scores its own album, so it needs neither `dataset` nor `columns`."""
    member, training = taught.member, taught.cleared
    if isinstance(taught.settings, PhotoSettings):
        dataset = training.report["dataset"]
        columns = [albums.album_of(member, dataset).column]
    if not columns:
        raise Invalid("Choose the column to score.")
    measure = parse_measure(
        {"kind": taught.settings.medium, "name": name or f"{taught.classifier} score", "model": training.file_name}
        | {"dataset": dataset, "columns": columns, "target": training.report["target"]}
    )

    def edit(_: Recipe | None) -> Recipe:
        recipe = today.required(member)
        return with_measure(recipe, today.tables(today.readings(member, recipe)), measure)

    recipes.change(member, edit, f"added the measure “{measure.name}”")


def update_measures(taught: Taught) -> None:
    """Moves the model's measures to its latest training."""
    member, latest = taught.member, {"model": taught.cleared.file_name, "target": taught.cleared.report["target"]}

    def edit(_: Recipe | None) -> Recipe:
        recipe, mine = today.required(member), Taught(member, taught.classifier).measures
        return recipe.changed(
            measures=[one.model_copy(update=latest if one in mine else {}) for one in recipe.measures]
        )

    recipes.change(member, edit, f"moved to the latest training of “{taught.classifier}”")


def score(taught: Taught, text: str = "", url: str = "") -> ScoredText:
    from investigations.articles import fetch_article

    access.require(taught.member, Role.REPORTER)
    model = text_model(model_file(taught.trained))
    if text.strip() and url:
        raise Invalid("Give a text or an address, not both.")
    if url:
        text = fetch_article(url)
        activity.record(taught.member, "model", f"fetched an article to score it with “{taught.classifier}”")
    return scored_text(model, text, taught.trained.report["target"])


@transaction.atomic
def score_column(taught: Taught, dataset: str, columns: Sequence[str]) -> Job:
    access.require(taught.member, Role.REPORTER)
    if not columns or not isinstance(taught.settings, TextSettings):
        raise Invalid("Choose a text model and the column to score.")
    albums.reading_with(taught.member, dataset, columns)
    wanted = {"classifier": taught.trained.classifier_id, "dataset": dataset, "columns": list(columns)}
    activity.record(taught.member, "export", f"scored {dataset} with “{taught.classifier}”")
    return jobs.start(taught.member, "score_column", wanted)


def correct_text(taught: Taught, text: str, label: str) -> None:
    from scoring.text.model import digests

    if not 0 < len(text.strip()) <= LONGEST_TEXT:
        raise Invalid(f"A correction needs a text of 1 to {LONGEST_TEXT:,} characters.")
    _correct(taught, str(digests([text])[0]), text, label)


def correct_photo(taught: Taught, number: int, label: str) -> None:
    photo = albums.photo(albums.album_of(taught.member, taught.settings.dataset), number)
    _correct(taught, photo.digest, photo.name, label)


@transaction.atomic
def withdraw(taught: Taught, correction_id: int) -> None:
    access.one(taught.corrections(), "correction", pk=correction_id).delete()
    activity.record(taught.member, "model", f"withdrew a correction of “{taught.classifier}”")


def download(taught: Taught) -> FileResponse:
    access.require(taught.member, Role.REPORTER)
    training = taught.cleared
    activity.record(taught.member, "export", f"downloaded the model “{taught.classifier}”")
    return FileResponse(model_file(training).open("rb"), as_attachment=True, filename=training.file_name)


@transaction.atomic
def _correct(taught: Taught, digest: str, subject: str, label: str) -> None:
    """An empty label takes the correction back."""
    member = taught.member
    access.require(member, Role.REPORTER)
    activity.lock(member)
    if label and label not in taught.classes:
        raise Invalid(f"There is no class “{label}”. Choose from: {', '.join(taught.classes) or 'none yet'}.")
    taught.classifier.corrections.filter(digest=digest).delete()
    if label:
        Correction.objects.create(
            investigation=member.investigation,
            author=member.user,
            classifier=taught.classifier,
            digest=digest,
            subject=subject,
            label=label,
        )
    activity.record(member, "model", f"{'gave' if label else 'withdrew'} a correction of “{taught.classifier}”")
