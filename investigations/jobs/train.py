"""Training a text or photo model, and auditing it."""

from collections.abc import Callable
from typing import Any

from investigations.jobs.attempt import Attempt
from investigations.models import Training
from investigations.pipeline.classifiers import TextSettings
from investigations.selectors import recipes
from investigations.selectors.classifiers import get_classifier
from investigations.services import activity
from scoring.photos import require_installed

TITLE = "Training the model"


def work(attempt: Attempt) -> Callable[[], dict[str, Any]]:
    member = attempt.member
    taught, recipe = get_classifier(member, attempt.arguments["classifier"]), recipes.current(member)
    inputs, seed = taught.inputs(), recipe.seed if recipe else 0
    with attempt.folder("classifier") as (path, folder):
        if isinstance(taught.settings, TextSettings):
            from investigations.jobs.teach_text import teach_text

            report = teach_text(attempt, taught, taught.settings, seed, path)
        else:
            require_installed()
            from investigations.jobs.teach_photos import teach_photos

            report = teach_photos(attempt, taught, taught.settings, seed, path)

    def publish() -> dict[str, Any]:
        member.investigation = activity.lock(member)
        now = get_classifier(member, taught.classifier.pk)
        in_use, earlier = {measure.model for measure in now.measures}, list(now.classifier.trainings.all())
        training = Training.objects.create(
            investigation=member.investigation,
            author=member.user,
            classifier=now.classifier,
            inputs=inputs,
            report=report,
            folder=folder,
        )
        Training.objects.filter(pk__in=[old.pk for old in earlier if old.file_name not in in_use]).delete()
        activity.record(member, "model", f"trained “{now.classifier}”")
        return {"classifier": now.classifier.pk, "fails_audit": training.holds_back}

    return publish
