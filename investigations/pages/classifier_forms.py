"""The forms that set up a text or photo model."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from investigations.pipeline.classifiers import AUDITED, STREET, SUSPICIOUS_FROM
from investigations.tables import Source

ROLES = ("irrelevant", "sensitive", "relevant")
SOURCE_MARKS = ["Reuters", "AP", "AFP", "Getty", "Flickr", "YouTube", "Twitter", "http", "https", "www"]
SAMPLED_ROWS = 200


class SettingsForm(forms.Form):
    """Its fields are named as the settings are. The audit's kinds are rows of plain inputs beside it."""

    name = forms.CharField(max_length=100, help_text="What it tells apart, such as “False news” or “Looks commercial”.")
    label = forms.ChoiceField(label="Classes come from", required=False)
    target = forms.CharField(
        label="Class to score",
        max_length=100,
        required=False,
        help_text="The score is the chance of this class. Leave it empty for the rarest.",
    )

    def __init__(self, posted: QueryDict | None, table: Source, settings: Mapping[str, Any]) -> None:
        typed = {name: ", ".join(value) for name, value in settings.items() if name in ("ignore", "classes")}
        super().__init__(posted, initial={**settings, **typed})
        self.posted, self.before = posted, settings
        self.columns = [(name, name) for name in table.names]

    def offer(self, field: str, nothing: str) -> None:
        self.fields[field].choices = [("", nothing), *self.columns]  # type: ignore[attr-defined]

    def posted_kinds(self, *inputs: str) -> list[tuple[str, ...]]:
        rows = zip(*((self.posted or QueryDict()).getlist(name) for name in inputs), strict=False)
        return [(name.strip(), *others) for name, *others in rows if name.strip()]

    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}


class TextForm(SettingsForm):
    headline = forms.ChoiceField(label="Headline column", required=False)
    body = forms.ChoiceField(label="Text column")
    language = forms.ChoiceField()
    ignore = forms.CharField(
        label="Words to leave out",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="The model never reads these, in any of their forms. Put commas between them.",
    )
    field_order = ["name", "headline", "body", "label", "target", "language", "ignore"]

    def __init__(self, posted: QueryDict | None, table: Source, settings: Mapping[str, Any]) -> None:
        from scoring.text.words import LANGUAGES

        marks = {"name": "Source marks", "role": "irrelevant", "words": SOURCE_MARKS}
        super().__init__(posted, table, settings or {**guess_text_columns(table), "kinds": [marks]})
        self.offer("headline", "None")
        self.offer("body", "Choose…")
        self.offer("label", f"The team’s labels: {SUSPICIOUS_FROM} or more is suspicious")
        self.fields["language"].choices = LANGUAGES.items()  # type: ignore[attr-defined]

    @property
    def kinds(self) -> list[dict[str, Any]]:
        if self.posted is None:
            return list(self.before["kinds"])
        rows = self.posted_kinds("kind", "role", "words")
        return [{"name": name, "role": role, "words": listed(words)} for name, role, words in rows]

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"ignore": listed(self.cleaned_data["ignore"]), "kinds": self.kinds}


class PhotoForm(SettingsForm):
    classes = forms.CharField(
        label="Classes to give by hand",
        required=False,
        help_text="Such as “home, commercial”. You then sort some photos yourself.",
    )
    detect = forms.BooleanField(
        label="Let the detector find the things in photos that have no drawn boxes", required=False
    )
    audited = forms.IntegerField(
        label="Photos to audit", help_text="Each takes a few seconds. More give a surer audit."
    )
    field_order = ["name", "label", "classes", "target", "audited", "detect"]

    def __init__(self, posted: QueryDict | None, table: Source, settings: Mapping[str, Any]) -> None:
        super().__init__(posted, table, settings or {"detect": True, "audited": AUDITED, "kinds": STREET})
        self.offer("label", "No column: we sort photos by hand")

    @property
    def kinds(self) -> list[dict[str, Any]]:
        rows = self.before["kinds"].items() if self.posted is None else self.posted_kinds("kind", "role")
        return [{"name": name, "role": role} for name, role in rows]

    def settings(self) -> dict[str, Any]:
        kinds = {kind["name"]: kind["role"] for kind in self.kinds}
        return super().settings() | {"classes": listed(self.cleaned_data["classes"]), "kinds": kinds}


def listed(typed: str) -> list[str]:
    return [part.strip() for part in re.split(r"[,\n]", typed) if part.strip()]


def guess_text_columns(table: Source) -> dict[str, str | None]:
    """The wordiest column is the text. The headline and the classes go by their columns' names."""
    sample = table.cells.slice(0, SAMPLED_ROWS).to_pydict()
    body = max(sample, key=lambda name: sum(len(cell.split()) for cell in sample[name] if cell), default=None)

    def named(pattern: str) -> str | None:
        return next((name for name in sample if name != body and re.fullmatch(pattern, name, re.IGNORECASE)), None)

    return {"body": body, "headline": named("headline|title|subject"), "label": named("label|class")}
