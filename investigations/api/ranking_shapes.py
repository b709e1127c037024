"""How rankings and their models look in the API."""

from rest_framework import serializers

from investigations.api.base import Shape
from investigations.api.shapes import Person
from investigations.models import Ranking


class ListedRanking(Shape):
    id = serializers.IntegerField()
    number = serializers.IntegerField(help_text="What the pages call it: 1, 2, 3 within the investigation.")
    kind = serializers.CharField(help_text="unlabelled, guided, plain or formula")
    author = Person()
    created_at = serializers.DateTimeField()
    label_count = serializers.IntegerField()
    lead_count = serializers.IntegerField(source="run.lead_count")
    in_use = serializers.SerializerMethodField()

    def get_in_use(self, ranking: Ranking) -> bool:
        return bool(ranking.pk == self.context["view"].member.investigation.ranking_id)


class CurvePoint(Shape):
    value = serializers.JSONField(allow_null=True, help_text="A number, a category, or null for a missing value.")
    points = serializers.FloatField()


class MeasureEffect(Shape):
    name = serializers.CharField()
    is_detector = serializers.BooleanField()
    use = serializers.CharField(help_text="weighted, no_weight or constant")
    lift = serializers.FloatField(help_text="Mean points for the top leads, less those for a typical lead.")
    shape = serializers.CharField()
    curve = CurvePoint(many=True)


class ModelTerm(Shape):
    weight = serializers.FloatField()
    words = serializers.CharField()
    exactly = serializers.CharField()


class HeldOutComparison(Shape):
    against = serializers.CharField(help_text="unusualness, or previous for the ranking before")
    labels = serializers.IntegerField()
    model = serializers.FloatField(help_text="The share of pairs of clearly different labels put in the right order.")
    low = serializers.FloatField()
    high = serializers.FloatField()
    other = serializers.FloatField()
    verdict = serializers.CharField(help_text="better, worse or unclear")


class HeldOutCheck(Shape):
    labels = serializers.IntegerField()
    error = serializers.FloatField(allow_null=True)
    comparisons = HeldOutComparison(many=True, help_text="Empty while the labels are too few or too alike.")


class Riser(Shape):
    id = serializers.CharField()
    title = serializers.CharField()
    rank = serializers.IntegerField()
    was = serializers.IntegerField()


class Moved(Shape):
    top = serializers.IntegerField()
    entered = serializers.IntegerField(help_text="How many of the top were not there before.")
    risers = Riser(many=True)


class RankingInFull(Shape):
    ranking = ListedRanking()
    baseline = serializers.FloatField(source="description.baseline")
    effects = MeasureEffect(many=True, source="description.effects")
    formula = ModelTerm(many=True, source="description.formula")
    left_out = serializers.ListField(child=serializers.CharField())
    check = HeldOutCheck(source="summary.check", allow_null=True)
    moved = Moved(source="summary.moved", allow_null=True)


class UsedLabel(Shape):
    id = serializers.CharField()
    name = serializers.CharField()
    rank = serializers.IntegerField()
    score = serializers.FloatField()
    team_label = serializers.FloatField(allow_null=True, help_text="Null while it is hidden from you.")
    is_new = serializers.BooleanField(help_text="The ranking before had not learned from this lead.")


class UsedLabels(Shape):
    labels = UsedLabel(many=True)


class HistogramBin(Shape):
    start = serializers.FloatField()
    end = serializers.FloatField()
    leads = serializers.IntegerField()
    cumulative = serializers.FloatField()


class ScoreHistogram(Shape):
    name = serializers.CharField()
    title = serializers.CharField()
    bins = HistogramBin(many=True, source="histogram.bins")
    top_from = serializers.FloatField(source="histogram.top_from", help_text="Where the top 1% begins.")


class ComponentVariance(Shape):
    number = serializers.IntegerField()
    share = serializers.FloatField()
    cumulative = serializers.FloatField()
    kept = serializers.BooleanField()


class ScatterAxis(Shape):
    name = serializers.CharField()


class ScatterDot(Shape):
    id = serializers.CharField()
    name = serializers.CharField()
    rank = serializers.IntegerField()
    score = serializers.FloatField()
    values = serializers.ListField(child=serializers.FloatField(allow_null=True), help_text="One for each axis.")


class RankingPlots(Shape):
    scores = ScoreHistogram(many=True)
    components = ComponentVariance(many=True)
    axes = ScatterAxis(many=True)
    dots = ScatterDot(many=True)
