"""Gathers a text model's examples, trains it, and writes its report."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from investigations.errors import Invalid
from investigations.jobs.attempt import Attempt
from investigations.models import Membership
from investigations.pipeline.classifiers import (
    NOT_SUSPICIOUS,
    SUSPICIOUS,
    SUSPICIOUS_FROM,
    TextSettings,
    classes_in,
    texts_of,
)
from investigations.pipeline.scope import find_column
from investigations.selectors import albums
from investigations.selectors.classifiers import MODEL, Taught
from investigations.selectors.decisions import Decisions
from investigations.selectors.stored import run_readings, stored_run, stored_table
from scoring.audit import Kind
from scoring.held_out import outline
from scoring.text.audit import audit_words
from scoring.text.model import digests
from scoring.text.training import distinct, train

TRAINED = 0.9
# Training holds every text's words in memory, about 1.5 GB for 45,000 articles.
MOST_TEXTS = 150_000

# A text, its class, and the lead that it is held out with, if any.
Example = tuple[str, str, int | None]


def teach_text(attempt: Attempt, taught: Taught, settings: TextSettings, seed: int, folder: Path) -> dict[str, Any]:
    attempt.progress(0, "Reading the texts")
    given = _from_column(taught.member, settings) if settings.label else _from_labels(taught.member, settings)
    corrections = {int(one.digest): one for one in taught.corrections()}
    examples = []
    for (text, label, lead), digest in zip(given, digests([text for text, *_ in given]).tolist(), strict=True):
        examples.append((text, corrections[digest].label if digest in corrections else label, lead))
    examples += [(one.subject, one.label, None) for one in corrections.values()]
    texts, labels = [text for text, *_ in examples], [label for _, label, _ in examples]
    if len(texts) > MOST_TEXTS:
        raise Invalid(f"There are {len(texts):,} labelled texts, and the limit is {MOST_TEXTS:,}. Upload a sample.")
    leads = [-1 - place if lead is None else lead for place, (*_, lead) in enumerate(examples)]
    model = train(
        texts,
        labels,
        groups=None if settings.label else leads,
        language=settings.language,
        ignore=settings.ignore,
        seed=seed,
        progress=attempt.part(0, TRAINED),
    )
    model.save(folder / MODEL)
    attempt.progress(TRAINED, "Auditing the words")
    report = outline(model.classes, model.accuracies, settings.target or (None if settings.label else SUSPICIOUS))
    kept, kinds = distinct(texts, labels), [Kind(one.name, one.role, frozenset(one.words)) for one in settings.kinds]
    found = audit_words(model, [texts[at] for at in kept], [labels[at] for at in kept], report["target"], kinds, seed)
    return report | asdict(found) | {"dataset": settings.dataset, "repeats": len(texts) - len(kept)}


def _from_column(member: Membership, settings: TextSettings) -> list[Example]:
    table = stored_table(albums.reading_with(member, settings.dataset, [settings.label, *settings.columns]).folder)
    rows = zip(texts_of(table, settings.columns).to_pylist(), classes_in(table, str(settings.label)), strict=True)
    return [(text, label, None) for text, label in rows if text and label]


def _from_labels(member: Membership, settings: TextSettings) -> list[Example]:
    ranking = member.investigation.ranking
    if ranking is None or (reading := run_readings(ranking.run).get(settings.dataset)) is None:
        raise Invalid(f"No ranked lead has rows in {settings.dataset}. Rank first, or choose a column of classes.")
    run, table = stored_run(ranking.run), stored_table(reading.folder)
    for column in settings.columns:
        find_column(settings.dataset, table, column)
    labels = Decisions(member, run).training_labels()
    if not len(labels):
        raise Invalid("Nobody has labelled a lead yet. Label some under Review, or choose a column of classes.")
    rows = run.members_in(settings.dataset, labels.index.to_numpy())
    texts = texts_of(table, settings.columns, rows["row"].to_numpy()).to_pylist()
    return [
        (text, SUSPICIOUS if labels[lead] >= SUSPICIOUS_FROM else NOT_SUSPICIOUS, lead)
        for text, lead in zip(texts, rows["position"].to_pylist(), strict=True)
        if text
    ]
