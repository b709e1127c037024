"""Formulas and ratio studies in the API."""

from collections.abc import Mapping
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from investigations.api.base import InvestigationView, Shape, Started, page_of, started
from investigations.api.measures import JSON, MeasureSettings, SettingsField
from investigations.errors import Invalid
from investigations.models import Role
from investigations.pipeline.model_recipes import FormulaRecipe, RatioStudyRecipe, StudyRecipe
from investigations.selectors import studies as stored
from investigations.services import studies

FORMULA_RESULT = (
    "The formula as `text` and as `terms`; `accuracy`, the held-out R² of the linear model, the formula and the trees; "
    "`plots`; and `formula`, which `scoring.Formula.from_json` reads."
)


class StudySerializer(Shape):
    name = serializers.CharField(source="spec.name")
    settings = SettingsField(source="spec")
    state = serializers.CharField(help_text="done, working, failed, or out of date")
    job = serializers.UUIDField(source="job.id", allow_null=True, help_text="Its last job, unless it is done.")


class FormulaSerializer(StudySerializer):
    measures = serializers.ListField(child=SettingsField())
    result = serializers.DictField(allow_null=True, help_text=FORMULA_RESULT)


class RatioStudySerializer(StudySerializer):
    result = serializers.DictField(allow_null=True, help_text="`cod`, `prd` and `prb` with their ranges, and `tenths`.")


class FormulaMeasureSerializer(Shape):
    actual = serializers.CharField(
        required=False, help_text="The column whose gap to add. Omit for the expected value."
    )


class LabelFormulaSerializer(Shape):
    offered = serializers.BooleanField(help_text="It beat the Lasso on held-out labels, and may become the ranking.")
    in_use = serializers.BooleanField()
    result = serializers.DictField(allow_null=True, help_text=f"{FORMULA_RESULT} `lasso` is the Lasso's R².")


class LabelFormulaUseSerializer(Shape):
    in_use = serializers.BooleanField()


class _StudiesView(InvestigationView):
    roles = {"GET": Role.VIEWER, "POST": Role.REPORTER}

    def save(self, kind: type[StudyRecipe]) -> Response:
        settings: Any = self.request.data
        if not isinstance(settings, Mapping):
            raise Invalid("The body must be a JSON object.")
        return started(studies.save(self.member, kind, settings))


class FormulasView(_StudiesView):
    @extend_schema(summary="The formulas", responses=page_of(FormulaSerializer))
    def get(self, request: Request) -> Response:
        return self.page(FormulaSerializer(stored.list_studies(self.member, FormulaRecipe), many=True).data, None)

    @extend_schema(
        summary="Fit a formula, in place of any of that name", request={JSON: FormulaRecipe}, responses={202: Started}
    )
    def post(self, request: Request) -> Response:
        return self.save(FormulaRecipe)


class FormulaView(InvestigationView):
    roles = {"GET": Role.VIEWER, "DELETE": Role.REPORTER}

    @extend_schema(summary="One formula", responses=FormulaSerializer)
    def get(self, request: Request, name: str) -> Response:
        return Response(FormulaSerializer(stored.get_study(self.member, FormulaRecipe, name)).data)

    @extend_schema(summary="Remove a formula and its measures", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        studies.remove(self.member, FormulaRecipe, name)
        return Response(status=204)


class FormulaMeasuresView(InvestigationView):
    roles = {"POST": Role.REPORTER}

    @extend_schema(
        summary="Add a formula's expected value, or a gap from it, as a measure",
        request=FormulaMeasureSerializer,
        responses={201: MeasureSettings},
    )
    def post(self, request: Request, name: str) -> Response:
        measure = studies.add_measure(self.member, name, self.body(FormulaMeasureSerializer).get("actual"))
        return Response(measure.model_dump(mode="json"), status=201)


class LabelFormulaView(InvestigationView):
    roles = {"GET": Role.VIEWER, "POST": Role.REPORTER, "PUT": Role.REPORTER}

    @extend_schema(summary="The last test of a formula on the team's labels", responses=LabelFormulaSerializer)
    def get(self, request: Request) -> Response:
        return Response(LabelFormulaSerializer(stored.label_formula(self.member)).data)

    @extend_schema(summary="Test a formula on the labels against the Lasso", request=None, responses={202: Started})
    def post(self, request: Request) -> Response:
        return started(studies.try_label_formula(self.member))

    @extend_schema(
        summary="Rank by the formula, or by the Lasso again, and retrain",
        request=LabelFormulaUseSerializer,
        responses={202: Started},
    )
    def put(self, request: Request) -> Response:
        return started(studies.rank_by_label_formula(self.member, self.body(LabelFormulaUseSerializer)["in_use"]))


class RatioStudiesView(_StudiesView):
    @extend_schema(summary="The ratio studies", responses=page_of(RatioStudySerializer))
    def get(self, request: Request) -> Response:
        return self.page(RatioStudySerializer(stored.list_studies(self.member, RatioStudyRecipe), many=True).data, None)

    @extend_schema(
        summary="Make a ratio study, in place of any of that name",
        request={JSON: RatioStudyRecipe},
        responses={202: Started},
    )
    def post(self, request: Request) -> Response:
        return self.save(RatioStudyRecipe)


class RatioStudyView(InvestigationView):
    roles = {"GET": Role.VIEWER, "DELETE": Role.REPORTER}

    @extend_schema(summary="One ratio study", responses=RatioStudySerializer)
    def get(self, request: Request, name: str) -> Response:
        return Response(RatioStudySerializer(stored.get_study(self.member, RatioStudyRecipe, name)).data)

    @extend_schema(summary="Remove a ratio study", responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        studies.remove(self.member, RatioStudyRecipe, name)
        return Response(status=204)


routes = [
    path("formulas/", FormulasView.as_view()),
    path("formulas/<str:name>/", FormulaView.as_view()),
    path("formulas/<str:name>/measures/", FormulaMeasuresView.as_view()),
    path("label-formula/", LabelFormulaView.as_view()),
    path("ratio-studies/", RatioStudiesView.as_view()),
    path("ratio-studies/<str:name>/", RatioStudyView.as_view()),
]
