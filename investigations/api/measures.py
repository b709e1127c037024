"""The recipe, its measures and filters, and the starter recipes in the API."""

from dataclasses import asdict
from typing import Any

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from pydantic import RootModel
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api.base import InvestigationView, Shape
from investigations.downloads import download
from investigations.errors import Invalid, NotFound
from investigations.models import Role
from investigations.pipeline import (
    STARTERS,
    Filter,
    Measure,
    Recipe,
    parse_filter,
    parse_measure,
    parse_recipe,
    recipe_toml,
)
from investigations.pipeline.preview import FilterPreview, Preview
from investigations.pipeline.schema import Part
from investigations.selectors import recipes as stored_recipes
from investigations.selectors.measures import Measures
from investigations.services import measures, recipes

JSON = "application/json"


class MeasureSettings(RootModel[Measure]):
    """One measure, as in a recipe."""


@extend_schema_field(OpenApiTypes.OBJECT)
class SettingsField(serializers.ReadOnlyField):
    def to_representation(self, value: Part) -> dict[str, Any]:
        return value.model_dump(mode="json")


class ListedMeasureSerializer(Shape):
    id = serializers.CharField()
    name = serializers.CharField()
    description = serializers.CharField()
    gives = serializers.CharField(allow_null=True, help_text="number, date or category")
    automatic = serializers.BooleanField()
    left_out = serializers.BooleanField()
    fault = serializers.CharField(allow_null=True, help_text="Why it no longer fits the files.")
    found = serializers.DictField(allow_null=True, help_text="Its range and blanks in the current ranking.")
    settings = SettingsField()


class ListedFilterSerializer(Shape):
    id = serializers.CharField()
    description = serializers.CharField()
    fault = serializers.CharField(allow_null=True)
    dropped = serializers.IntegerField(allow_null=True, help_text="Null until a ranking has used it.")
    settings = SettingsField()


class MeasuresSerializer(Shape):
    automatic = serializers.BooleanField(source="recipe.automatic_measures")
    measures = ListedMeasureSerializer(many=True)
    filters = ListedFilterSerializer(many=True)


class AutomaticSerializer(Shape):
    automatic = serializers.BooleanField()


class Replacing(Shape):
    replacing = serializers.CharField(required=False, help_text="The id of the one that this would replace.")


class PreviewSerializer(Shape):
    leads = serializers.IntegerField(help_text="How many leads were looked at.")
    of_leads = serializers.IntegerField(help_text="How many there are; an estimate after filters on a sample.")


class MeasurePreviewSerializer(PreviewSerializer):
    kind = serializers.CharField()
    blank = serializers.IntegerField()
    filled = serializers.IntegerField()
    bars = serializers.ListField(child=serializers.ListField(), help_text="Pairs of a range and its number of leads.")
    examples = serializers.ListField(child=serializers.ListField(), help_text="Pairs of a lead's name and its value.")
    cautions = serializers.ListField(child=serializers.CharField(), help_text="Rows that a condition may have missed.")


class FilterPreviewSerializer(PreviewSerializer):
    dropped = serializers.IntegerField()
    examples = serializers.ListField(child=serializers.CharField())


class StarterQuestionSerializer(Shape):
    name = serializers.CharField()
    question = serializers.CharField()
    optional = serializers.BooleanField()
    choices = serializers.ListField(child=serializers.CharField())
    guess = serializers.CharField(allow_blank=True)


class StarterSerializer(Shape):
    name = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField()
    questions = StarterQuestionSerializer(many=True)


class StarterAnswersSerializer(Shape):
    answers = serializers.DictField(
        child=serializers.CharField(allow_blank=True), default=dict, help_text="Those that are left out are guessed."
    )


class RecipeView(InvestigationView):
    roles = {"GET": Role.VIEWER, "PUT": Role.REPORTER}

    @extend_schema(summary="The recipe", responses=Recipe)
    def get(self, request: Request) -> Response:
        if (recipe := stored_recipes.current(self.member)) is None:
            raise NotFound("There is no recipe yet.")
        return Response(recipe.model_dump(mode="json"))

    @extend_schema(summary="Replace the recipe", request={JSON: Recipe}, responses=Recipe)
    def put(self, request: Request) -> Response:
        """Each dataset's `file` and `read` come from its upload. Retrain to rank by the new recipe."""
        recipe = parse_recipe(request.data)
        return Response(recipes.change(self.member, lambda _: recipe, "replaced the recipe").model_dump(mode="json"))


class RecipeFileView(InvestigationView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(summary="The recipe as TOML, for `leadline run`", responses={(200, "application/toml"): str})
    def get(self, request: Request) -> HttpResponseBase:
        text = recipe_toml(stored_recipes.required(self.member))
        return download("recipe.toml", lambda file: file.write(text.encode()))


class ListingView(InvestigationView):
    """Every change answers with the measures and filters as they now are."""

    def listing(self, status: int = 200) -> Response:
        return Response(MeasuresSerializer(Measures(self.member)).data, status=status)


class MeasuresView(ListingView):
    roles = {"GET": Role.VIEWER, "POST": Role.REPORTER, "PATCH": Role.REPORTER}

    @extend_schema(summary="The measures and filters", responses=MeasuresSerializer)
    def get(self, request: Request) -> Response:
        return self.listing()

    @extend_schema(summary="Add a measure", request={JSON: MeasureSettings}, responses={201: MeasuresSerializer})
    def post(self, request: Request) -> Response:
        measures.save_measure(self.member, parse_measure(request.data))
        return self.listing(201)

    @extend_schema(
        summary="Turn the automatic measures on or off", request=AutomaticSerializer, responses=MeasuresSerializer
    )
    def patch(self, request: Request) -> Response:
        measures.set_automatic(self.member, self.body(AutomaticSerializer)["automatic"])
        return self.listing()


class MeasureView(ListingView):
    roles = {"PUT": Role.REPORTER, "DELETE": Role.REPORTER}

    @extend_schema(summary="Change a measure", request={JSON: MeasureSettings}, responses=MeasuresSerializer)
    def put(self, request: Request, measure_id: str) -> Response:
        measures.save_measure(self.member, parse_measure(request.data), measure_id)
        return self.listing()

    @extend_schema(summary="Remove a measure", responses={200: MeasuresSerializer})
    def delete(self, request: Request, measure_id: str) -> Response:
        measures.remove_measure(self.member, measure_id)
        return self.listing()


class FiltersView(ListingView):
    roles = {"POST": Role.REPORTER}

    @extend_schema(summary="Add a filter", request={JSON: Filter}, responses={201: MeasuresSerializer})
    def post(self, request: Request) -> Response:
        measures.save_filter(self.member, parse_filter(request.data))
        return self.listing(201)


class FilterView(ListingView):
    roles = {"PUT": Role.REPORTER, "DELETE": Role.REPORTER}

    @extend_schema(summary="Change a filter", request={JSON: Filter}, responses=MeasuresSerializer)
    def put(self, request: Request, filter_id: str) -> Response:
        measures.save_filter(self.member, parse_filter(request.data), filter_id)
        return self.listing()

    @extend_schema(summary="Remove a filter", responses={200: MeasuresSerializer})
    def delete(self, request: Request, filter_id: str) -> Response:
        measures.remove_filter(self.member, filter_id)
        return self.listing()


class MeasurePreviewView(InvestigationView):
    roles = {"POST": Role.REPORTER}

    @extend_schema(
        summary="Preview a measure",
        parameters=[Replacing],
        request={JSON: MeasureSettings},
        responses=MeasurePreviewSerializer,
    )
    def post(self, request: Request) -> Response:
        replacing = self.query(Replacing).get("replacing")
        return _previewed(Measures(self.member).preview_measure(parse_measure(request.data), replacing))


class FilterPreviewView(InvestigationView):
    roles = {"POST": Role.REPORTER}

    @extend_schema(
        summary="Preview a filter", parameters=[Replacing], request={JSON: Filter}, responses=FilterPreviewSerializer
    )
    def post(self, request: Request) -> Response:
        replacing = self.query(Replacing).get("replacing")
        return _previewed(Measures(self.member).preview_filter(parse_filter(request.data), replacing))


class StartersView(InvestigationView):
    roles = {"GET": Role.REPORTER}

    @extend_schema(
        summary="The starter recipes, their questions and the guesses", responses=StarterSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        state, listed = Measures(self.member), []
        for name, starter in STARTERS.items():
            guesses = starter.guess(state.recipe, state.tables)
            questions = [
                {
                    "name": question.name,
                    "question": question.label,
                    "optional": question.optional,
                    "choices": starter.choices(question, state.recipe, state.tables, guesses),
                    "guess": guesses[question.name],
                }
                for question in starter.questions
            ]
            listed.append(
                {"name": name, "title": starter.title, "description": starter.description, "questions": questions}
            )
        return Response(listed)


class StarterView(ListingView):
    roles = {"POST": Role.REPORTER}

    @extend_schema(
        summary="Add a starter recipe's measures", request=StarterAnswersSerializer, responses=MeasuresSerializer
    )
    def post(self, request: Request, name: str) -> Response:
        measures.apply_starter(self.member, name, self.body(StarterAnswersSerializer)["answers"])
        return self.listing()


def _previewed(preview: Preview | FilterPreview | None) -> Response:
    if preview is None:
        raise Invalid("A preview needs the matches. Retrain first, to find them.")
    return Response(asdict(preview))


routes = [
    path("recipe/", RecipeView.as_view()),
    path("recipe.toml", RecipeFileView.as_view()),
    path("measures/", MeasuresView.as_view()),
    path("measures/preview/", MeasurePreviewView.as_view()),
    path("measures/<slug:measure_id>/", MeasureView.as_view()),
    path("filters/", FiltersView.as_view()),
    path("filters/preview/", FilterPreviewView.as_view()),
    path("filters/<slug:filter_id>/", FilterView.as_view()),
    path("starters/", StartersView.as_view()),
    path("starters/<slug:name>/", StarterView.as_view()),
]
