"""Says why a lead scores as it does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from scoring import typos, wording
from scoring.columns import MISSING, Column, Positions
from scoring.leads import Leads
from scoring.model import Factor, Model
from scoring.threads import blocks, in_threads

STANDS_OUT = 1.6  # the surprise of a value in the outer tenth on its side; less is not worth a sentence
SHOWN_LEADING, CONSIDERED_LEADING = 3, 9
FAINT = 0.05  # of the largest lift; a measure that adds less is no reason
SAME_FACT_FROM = 10  # two measures seldom share a larger value by chance
NOTHING = "Nothing stands out"


@dataclass(frozen=True)
class Reason:
    measure: str  # a measure's name, or a detector's title
    contribution: float  # points on the 0-10 scale
    value: float | str | None
    sentence: str
    is_detector: bool = False


@dataclass(frozen=True)
class Explanation:
    score: float  # the baseline plus every reason's contribution
    baseline: float
    reasons: tuple[Reason, ...]  # largest contribution first
    leading: tuple[Reason, ...]  # the values that lift it most, by their own weight or as unusual; they add no more
    headline: str  # the one sentence to show in a list
    data_errors: tuple[str, ...]  # why it may be a typo; empty if nothing suggests one

    @property
    def looks_like_error(self) -> bool:
        return bool(self.data_errors)


def explain(leads: Leads, model: Model, row: int) -> Explanation:
    rows = np.array([row])
    met = [term.factors for term in model.terms if len(term.factors) > 1 and term.points(leads, rows)[0]]
    reasons = [
        _detector_reason(leads, name, row, float(points[0]))
        if is_detector
        else _reason(leads.by_name[name], row, float(points[0]), met)
        for (name, is_detector), points in model.parts(leads, rows).items()
        if points[0]
    ]
    reasons.sort(key=lambda reason: -reason.contribution)
    lifting = [leads.usable[number] for number in _leading(leads, model, rows, CONSIDERED_LEADING)[:, 0] if number >= 0]
    distinct: dict[object, Reason] = {}
    for reason in (_reason(column, row, 0.0) for column in lifting):
        # One contract's total, average and highest amount are one fact. Equal small counts are different facts.
        is_amount = isinstance(reason.value, float) and abs(reason.value) >= SAME_FACT_FROM
        distinct.setdefault(reason.value if is_amount else reason.measure, reason)
    leading = tuple(distinct.values())[:SHOWN_LEADING]
    return Explanation(
        score=model.intercept + sum(reason.contribution for reason in reasons),
        baseline=model.intercept,
        reasons=tuple(reasons),
        leading=leading,
        headline=leading[0].sentence if leading else NOTHING,
        data_errors=tuple(sentence for column in leads.usable for sentence in _errors(column, rows)[1]),
    )


def top_reasons(leads: Leads, model: Model, rows: Positions, count: int) -> pa.Table:
    """Each sentence is made once, however many leads share it."""
    # Reading the measures in their own order takes half as long as in the ranking's.
    rows, asked = np.unique(rows, return_inverse=True)
    found = in_threads(lambda part: _leading(leads, model, rows[part], count), blocks(len(rows)))
    leading = np.concatenate([np.empty((count, 0), dtype=np.int16), *found], axis=1)
    numbers = np.full((count + 1, len(rows)), -1, dtype=np.int32)
    texts: list[str] = []
    for number, column in enumerate(leads.usable):
        places, chosen = np.divmod(np.flatnonzero(leading == number), len(rows))
        which, sentences = _sentences(column, rows[chosen])
        numbers[places, chosen] = len(texts) + which
        texts += sentences
        flagged, sentences = _errors(column, rows)
        first = numbers[count, flagged] < 0
        numbers[count, flagged[first]] = len(texts) + np.flatnonzero(first)
        texts += sentences
    names = [*(f"reason_{place + 1}" for place in range(count)), "data_error"]
    dictionary = pa.array(texts, pa.large_string())
    return pa.table([dictionary.take(pa.array(part, mask=part < 0)) for part in numbers.take(asked, 1)], names=names)


def _leading(leads: Leads, model: Model, rows: Positions, count: int) -> NDArray[np.int16]:
    """For each place and lead, the usable column that lifts the lead most, or -1.

    The detectors' points are shared among the measures that stand out, since those are what a reporter can check.
    """
    leading = np.full((count, len(rows)), -1, dtype=np.int16)
    if not leads.usable:
        return leading
    parts = model.parts(leads, rows)
    lifts = np.array([column.surprises.take(column.codes[rows]) for column in leads.usable])
    lifts *= lifts >= _stands_out(leads)
    unusual = sum((points for (_, is_detector), points in parts.items() if is_detector), np.zeros(len(rows)))
    lifts *= unusual.clip(0) / lifts.sum(axis=0).clip(STANDS_OUT)
    for number, column in enumerate(leads.usable):
        lifts[number] += parts.get((column.name, False), 0)
        if column.is_number:  # the median value is no reason, whatever points it gets
            lifts[number] *= column.codes[rows] != column.median_code
    lifts, everyone = lifts.T.copy(), np.arange(len(rows))
    least = FAINT * lifts.max(axis=1).clip(0)
    for place in range(count):
        best = lifts.argmax(axis=1)
        leading[place] = np.where(lifts[everyone, best] > least, best, -1)
        lifts[everyone, best] = 0
    return leading


def _stands_out(leads: Leads) -> float:
    """Among three or four leads there is no outer tenth, so the highest and the lowest stand out."""
    return min(STANDS_OUT, math.log(max(len(leads), 3)) - 1e-9)


def _sentences(column: Column, rows: Positions) -> tuple[Positions, list[str]]:
    """The distinct sentences about these leads' values, and which of them each lead has."""
    if column.is_number:
        values, which = np.unique(wording.shown(column, column.values(rows)), return_inverse=True)
        return which, wording.number_sentences(column, values.tolist())
    codes, which = np.unique(column.codes[rows], return_inverse=True)
    return which, [wording.category_sentence(column, code) for code in codes.tolist()]


def _errors(column: Column, rows: Positions) -> tuple[Positions, list[str]]:
    """Which of these leads have a doubtful value, and a sentence for each."""
    values = column.values(rows)
    kinds = typos.suspect(column, values)
    flagged = np.flatnonzero(kinds)
    unit = wording.unit_of(column)
    return flagged, [f"{column.name} is {wording.amount(values[i], unit)}: {typos.KINDS[kinds[i]]}" for i in flagged]


def _reason(column: Column, row: int, points: float, met: Sequence[tuple[Factor, ...]] = ()) -> Reason:
    rows, code = np.array([row]), int(column.codes[row])
    (sentence,) = _sentences(column, rows)[1]
    rules = [{factor.measure for factor in rule} for rule in met]
    if partners := sorted({name for rule in rules if column.name in rule for name in rule} - {column.name}):
        sentence += f" (counts together with {wording.listed(partners)})"
    if code == MISSING:
        return Reason(column.name, points, None, sentence)
    value = float(column.values(rows)[0]) if column.is_number else column.category(code)
    return Reason(column.name, points, value, sentence)


def _detector_reason(leads: Leads, name: str, row: int, points: float) -> Reason:
    rarity, title = leads.rarity(name), Factor(name, "detector").title
    under = int(np.count_nonzero(rarity < rarity[row]))
    if under == len(leads) - 1 > 0:
        standing = "the highest of all leads"
    elif 2 * under >= len(leads):
        standing = f"higher than for {wording.percent(under / len(leads))} of leads"
    else:
        standing = "no higher than usual"
    return Reason(title, points, float(rarity[row]), f"{title}: {standing}", is_detector=True)
