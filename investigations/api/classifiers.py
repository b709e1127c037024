"""Text and photo models in the API."""

from typing import Any
from uuid import UUID

from django.http import FileResponse, HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import RootModel
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api.audits import AcceptanceSerializer
from investigations.api.base import InvestigationView, Paging, Shape, Started, page_of, started
from investigations.api.measures import JSON, SettingsField
from investigations.errors import Invalid
from investigations.models import Role
from investigations.pipeline.classifiers import PhotoSettings, TextSettings
from investigations.selectors.classifiers import Taught, get_classifier, list_classifiers
from investigations.services import classifiers

REPORT = (
    "`classes`, `target`, held-out `accuracies` with confusion matrices, and the `audit`. For text, the words "
    "`towards` and `against` the target; for photos, the audited `photos` and their boxes."
)


class ClassifierSettings(RootModel[TextSettings | PhotoSettings]):
    """A text model or a photo model."""


class TrainingSerializer(Shape):
    file_name = serializers.CharField(help_text="What a measure calls this model.")
    created_at = serializers.DateTimeField()
    report = serializers.DictField(help_text=REPORT)
    accepted_because = serializers.CharField(help_text="Why an editor accepted it although it fails its audit.")


class ClassifierSerializer(Shape):
    id = serializers.IntegerField(source="classifier.pk")
    settings = SettingsField()
    state = serializers.CharField(help_text="untrained, training, ready, or fails its audit")
    job = serializers.UUIDField(source="job.id", allow_null=True, help_text="Its latest training job.")
    training = TrainingSerializer(allow_null=True)
    changes = serializers.ListField(child=serializers.CharField(), help_text="What the training has not seen.")
    measures = serializers.ListField(child=SettingsField())


class TextColumns(Shape):
    dataset = serializers.CharField(default="", help_text="For a text model.")
    columns = serializers.ListField(child=serializers.CharField(max_length=500), max_length=2, default=list)


class ClassifierMeasure(TextColumns):
    name = serializers.CharField(default="", max_length=500)


class TextToScore(Shape):
    text = serializers.CharField(default="")
    url = serializers.CharField(default="", max_length=2000, help_text="In place of `text`: a public article.")


class WeighedWord(Shape):
    lemma = serializers.CharField()
    weight = serializers.FloatField(help_text="What it adds to the log-odds of the target class.")


class ScoredTextSerializer(Shape):
    text = serializers.CharField()
    target = serializers.CharField()
    score = serializers.FloatField(help_text="The chance of the target class. It measures style, not truth.")
    chances = serializers.DictField(child=serializers.FloatField())
    held_out = serializers.BooleanField(help_text="It is a training text, scored by models that did not see it.")
    unlike = serializers.CharField(help_text="Why it is unlike the training texts, if it is.")
    words = WeighedWord(many=True)


class NewCorrection(Shape):
    text = serializers.CharField(default="", help_text="For a text model.")
    photo = serializers.IntegerField(default=-1, help_text="For a photo model: the photo's number in its album.")
    label = serializers.CharField()  # type: ignore[assignment]


class CorrectionSerializer(Shape):
    id = serializers.IntegerField()
    subject = serializers.CharField(help_text="The text, or the photo's name.")
    label = serializers.CharField()  # type: ignore[assignment]
    created_at = serializers.DateTimeField()


class _ClassifierView(InvestigationView):
    roles = {"POST": Role.REPORTER}

    def taught(self, medium: str | None = None) -> Taught:
        return get_classifier(self.member, self.kwargs["classifier_id"], medium)

    def reply(self) -> Response:
        return Response(ClassifierSerializer(self.taught()).data)

    def given_settings(self) -> dict[str, Any]:
        if not isinstance(self.request.data, dict):
            raise Invalid("The body must be a JSON object.")
        return self.request.data


class ClassifiersView(_ClassifierView):
    roles = {"GET": Role.VIEWER, "POST": Role.REPORTER}

    @extend_schema(summary="The text and photo models", responses=page_of(ClassifierSerializer))
    def get(self, request: Request) -> Response:
        return self.page(ClassifierSerializer(list_classifiers(self.member), many=True).data, None)

    @extend_schema(
        summary="Set up a model, and start training it",
        request={JSON: ClassifierSettings},
        responses={201: ClassifierSerializer},
    )
    def post(self, request: Request) -> Response:
        return Response(ClassifierSerializer(classifiers.save(self.member, self.given_settings())).data, status=201)


class ClassifierView(_ClassifierView):
    roles = {"GET": Role.VIEWER, "PUT": Role.REPORTER, "DELETE": Role.EDITOR}

    @extend_schema(summary="A model, with its accuracy and its audit", responses=ClassifierSerializer)
    def get(self, request: Request, classifier_id: int) -> Response:
        return self.reply()

    @extend_schema(
        summary="Change a model's settings, and train it again",
        request={JSON: ClassifierSettings},
        responses=ClassifierSerializer,
    )
    def put(self, request: Request, classifier_id: int) -> Response:
        classifier = self.taught().classifier
        classifiers.save(self.member, self.given_settings(), classifier.pk)
        return self.reply()

    @extend_schema(summary="Delete a model and its corrections", responses={204: None})
    def delete(self, request: Request, classifier_id: int) -> Response:
        classifiers.delete(self.taught())
        return Response(status=204)


class TrainingsView(_ClassifierView):
    @extend_schema(summary="Train a model again", request=None, responses={202: Started})
    def post(self, request: Request, classifier_id: int) -> Response:
        return started(classifiers.train(self.taught()))


class ClassifierAcceptanceView(_ClassifierView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(
        summary="Accept a model that fails its audit", request=AcceptanceSerializer, responses=ClassifierSerializer
    )
    def post(self, request: Request, classifier_id: int) -> Response:
        classifiers.accept(self.taught(), **self.body(AcceptanceSerializer))
        return self.reply()


class ClassifierMeasuresView(_ClassifierView):
    roles = {"POST": Role.REPORTER, "PUT": Role.REPORTER}

    @extend_schema(
        summary="Add a model's score as a measure", request=ClassifierMeasure, responses=ClassifierSerializer
    )
    def post(self, request: Request, classifier_id: int) -> Response:
        classifiers.add_measure(self.taught(), **self.body(ClassifierMeasure))
        return self.reply()

    @extend_schema(summary="Move its measures to the latest training", request=None, responses=ClassifierSerializer)
    def put(self, request: Request, classifier_id: int) -> Response:
        classifiers.update_measures(self.taught())
        return self.reply()


class TextScoresView(_ClassifierView):
    @extend_schema(summary="Score a text or an article's URL", request=TextToScore, responses=ScoredTextSerializer)
    def post(self, request: Request, classifier_id: int) -> Response:
        return Response(ScoredTextSerializer(classifiers.score(self.taught("text"), **self.body(TextToScore))).data)


class ColumnScoresView(_ClassifierView):
    @extend_schema(summary="Score a column of any dataset", request=TextColumns, responses={202: Started})
    def post(self, request: Request, classifier_id: int) -> Response:
        return started(classifiers.score_column(self.taught("text"), **self.body(TextColumns)))


class ColumnScoresFileView(_ClassifierView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(summary="The rows and their scores", responses={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request, classifier_id: int, job_id: UUID) -> FileResponse:
        return FileResponse(self.taught("text").scores_file(job_id).open("rb"), as_attachment=True)


class CorrectionsView(_ClassifierView):
    roles = {"GET": Role.REPORTER, "POST": Role.REPORTER}

    @extend_schema(summary="A model's corrections", parameters=[Paging], responses=page_of(CorrectionSerializer))
    def get(self, request: Request, classifier_id: int) -> Response:
        return self.paged(self.taught().corrections(), CorrectionSerializer)

    @extend_schema(summary="Keep a class for the next training", request=NewCorrection, responses={204: None})
    def post(self, request: Request, classifier_id: int) -> Response:
        taught, given = self.taught(), self.body(NewCorrection)
        if isinstance(taught.settings, TextSettings):
            classifiers.correct_text(taught, given["text"], given["label"])
        else:
            classifiers.correct_photo(taught, given["photo"], given["label"])
        return Response(status=204)


class CorrectionView(_ClassifierView):
    roles = {"DELETE": Role.REPORTER}

    @extend_schema(summary="Withdraw a correction", responses={204: None})
    def delete(self, request: Request, classifier_id: int, correction_id: int) -> Response:
        classifiers.withdraw(self.taught(), correction_id)
        return Response(status=204)


class ClassifierFileView(_ClassifierView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(
        summary="The trained model, for `leadline run`",
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, classifier_id: int) -> HttpResponseBase:
        return classifiers.download(self.taught())


class AuditedPhotoView(_ClassifierView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(
        summary="An audited photo (jpg) or its overlay (png)",
        responses={(200, "image/jpeg"): OpenApiTypes.BINARY, (200, "image/png"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, classifier_id: int, number: int, ending: str) -> FileResponse:
        return FileResponse(self.taught("photo").audited_file(number, ending).open("rb"))


ONE = "classifiers/<int:classifier_id>/"
routes = [
    path("classifiers/", ClassifiersView.as_view()),
    path(ONE, ClassifierView.as_view()),
    path(f"{ONE}trainings/", TrainingsView.as_view()),
    path(f"{ONE}acceptance/", ClassifierAcceptanceView.as_view()),
    path(f"{ONE}measures/", ClassifierMeasuresView.as_view()),
    path(f"{ONE}scores/", TextScoresView.as_view()),
    path(f"{ONE}column-scores/", ColumnScoresView.as_view()),
    path(f"{ONE}column-scores/<uuid:job_id>/", ColumnScoresFileView.as_view()),
    path(f"{ONE}corrections/", CorrectionsView.as_view()),
    path(f"{ONE}corrections/<int:correction_id>/", CorrectionView.as_view()),
    path(f"{ONE}model.npz", ClassifierFileView.as_view()),
    path(f"{ONE}audited/<int:number>.<slug:ending>", AuditedPhotoView.as_view()),
]
