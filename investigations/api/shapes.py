"""How leads, and what is known about them, look in the API."""

from rest_framework import serializers

from investigations.api.base import Shape
from investigations.models import Status


class Person(Shape):
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")


class Lead(Shape):
    id = serializers.CharField()
    rank = serializers.IntegerField()
    score = serializers.FloatField(help_text="On the labels' 0 to 10 scale, and not clipped.")
    ranking = serializers.IntegerField()
    ranking_kind = serializers.CharField()
    name = serializers.CharField()
    address = serializers.CharField()
    my_label = serializers.IntegerField(allow_null=True)
    team_label = serializers.FloatField(allow_null=True, help_text="Null while colleagues' labels are hidden from you.")
    label_count = serializers.IntegerField()
    status = serializers.ChoiceField(Status.choices)
    assignee = Person(allow_null=True)
    is_new = serializers.BooleanField(help_text="Not in the previous primary file.")
    changed = serializers.BooleanField(help_text="Its rows have changed since it was labelled or given its status.")
    score_is_stale = serializers.BooleanField(help_text="It has a verdict that the score does not reflect yet.")


class Reason(Shape):
    measure = serializers.CharField()
    contribution = serializers.FloatField()
    sentence = serializers.CharField()


class LeadExplanation(Shape):
    baseline = serializers.FloatField(help_text="This and the contributions add up to the score.")
    reasons = Reason(many=True)
    headline = serializers.CharField()
    data_errors = serializers.ListField(child=serializers.CharField())


class MeasureValue(Shape):
    name = serializers.CharField()
    value = serializers.JSONField(allow_null=True)
    filled = serializers.BooleanField()


class FieldWeight(Shape):
    field = serializers.CharField()
    weight = serializers.FloatField()
    sentence = serializers.CharField()


class RecordEvidence(Shape):
    probability = serializers.FloatField()
    sentence = serializers.CharField()
    prior = serializers.FloatField(help_text="This and the weights add up to the probability's log-odds.")
    by_field = FieldWeight(many=True, source="fields")
    other_rows = FieldWeight(source="context")


class SourceRecord(Shape):
    key = serializers.CharField()
    line = serializers.IntegerField()
    cells = serializers.DictField(child=serializers.CharField(allow_null=True))
    primary_key = serializers.CharField(allow_null=True, help_text="The primary row that it was matched to.")
    evidence = RecordEvidence(allow_null=True)
    verdict = serializers.BooleanField(source="verdict.same", allow_null=True)
    belongs = serializers.BooleanField(help_text="Whether it is this lead's, counting verdicts newer than the run.")


class LeadSource(Shape):
    dataset = serializers.CharField()
    file = serializers.CharField(source="reading.dataset.file_name")
    count = serializers.IntegerField()
    records = SourceRecord(many=True)
    possible = SourceRecord(many=True, help_text="Similar rows that are not counted.")


class Event(Shape):
    kind = serializers.CharField()
    author = Person()
    at = serializers.DateTimeField()
    text = serializers.CharField()
    detail = serializers.CharField()


class GivenLabel(Shape):
    user = Person()
    value = serializers.IntegerField()
    outdated = serializers.BooleanField()


class LeadInFull(Lead):
    explanation = LeadExplanation()
    measures = MeasureValue(many=True)
    sources = LeadSource(many=True)
    labels = GivenLabel(many=True)
    settled = serializers.IntegerField(allow_null=True)
    history = Event(many=True)
