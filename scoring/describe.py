"""Describes a model for an editor: what each measure does to a score, and the formula in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from scoring import wording
from scoring.columns import MISSING, Column, Floats, Positions
from scoring.leads import Leads
from scoring.model import CURVES, SCORE_UNIT, Factor, Model, Term
from scoring.options import DETECTORS

TYPICAL_LEADS = 2000  # the sample that stands for "a typical lead"
CURVE_SHARES = (0, 0.001, 0.01, 0.03, 0.05, *np.arange(0.1, 0.91, 0.05), 0.95, 0.97, 0.99, 0.999, 1)
EVERY_LEVEL = 30  # a measure with no more values is drawn at each of them
CATEGORIES_SHOWN = 12
FLAT = 0.05  # points; a smaller change is not worth a word
VERBS = ("raises", "lowers")

Use = Literal["weighted", "no_weight", "constant"]


@dataclass(frozen=True)
class Point:
    value: float | str | None  # None is a missing value
    points: float


@dataclass(frozen=True)
class Effect:
    """What one measure or detector does."""

    name: str
    is_detector: bool
    use: Use
    lift: float  # the points it gives the top leads, on average, beyond what it gives a typical lead
    shape: str
    curve: tuple[Point, ...] = ()  # its own points by value, apart from terms that it shares with other measures


@dataclass(frozen=True)
class Line:
    weight: float
    words: str
    exactly: str  # how to work it out by hand; empty where the words say it all


@dataclass(frozen=True)
class Description:
    baseline: float
    effects: tuple[Effect, ...]  # the largest lift first, and then the measures with no weight
    formula: tuple[Line, ...]


def describe(leads: Leads, model: Model, top: Positions) -> Description:
    at_top, typical = model.parts(leads, top), model.parts(leads, leads.sample(TYPICAL_LEADS))
    lifts = {key: float(at_top[key].mean() - typical[key].mean()) for key in at_top}
    effects = [
        _detector_effect(model, name, lift) if is_detector else _measure_effect(model, leads.by_name[name], lift)
        for (name, is_detector), lift in sorted(lifts.items(), key=lambda item: -abs(item[1]))
    ]
    effects += [
        Effect(column.name, False, "no_weight" if column.varies else "constant", 0.0, "")
        for column in leads.columns
        if (column.name, False) not in lifts
    ]
    lines = (_line(leads, term) for term in sorted(model.terms, key=lambda term: -abs(term.weight)))
    return Description(model.intercept, tuple(effects), tuple(lines))


def _detector_effect(model: Model, name: str, lift: float) -> Effect:
    factor = Factor(name, "detector")
    weight = sum(term.weight for term in model.terms if term.factors == (factor,))
    meaning = DETECTORS[name].description if name in DETECTORS else "How unusual a lead is, on all measures together"
    return Effect(factor.title, True, "weighted", lift, f"{meaning}. More {_verb(weight)} the score.")


def _measure_effect(model: Model, column: Column, lift: float) -> Effect:
    terms = [term for term in model.terms if any(_is_of(factor, column) for factor in term.factors)]
    own = [term for term in terms if all(_is_of(factor, column) for factor in term.factors)]
    curve, sentences = _own_effect(column, own) if own else ((), [])
    partners = {factor.measure for term in terms for factor in term.factors} - {column.name}
    if partners:
        sentences.append(f"{'Also counts' if own else 'Counts only'} together with {wording.listed(sorted(partners))}.")
    return Effect(column.name, False, "weighted", lift, " ".join(sentences) or "Makes almost no difference.", curve)


def _is_of(factor: Factor, column: Column) -> bool:
    return factor.measure == column.name and factor.shape != "detector"


def _own_effect(column: Column, terms: Sequence[Term]) -> tuple[tuple[Point, ...], list[str]]:
    every_code = replace(column, codes=np.arange(len(column.counts), dtype=np.uint16), exact=None)
    points = sum(t.weight * np.prod([f.of(every_code, slice(None)) for f in t.factors], axis=0) for t in terms)
    assert isinstance(points, np.ndarray)
    if not column.is_number:
        usual = float(np.median(points[1:][: CATEGORIES_SHOWN + 1])) if len(points) > 3 else float(points[1])
        codes = sorted(range(1, len(points)), key=lambda code: -abs(points[code] - usual))[:CATEGORIES_SHOWN]
        curve = [Point(column.category(code), float(points[code])) for code in codes]
        groups = {verb: [f"“{p.value}”" for p in curve if _differs(p.points - usual, verb)] for verb in VERBS}
        sentences = [
            f"Being {wording.listed(names, 'or')} {verb} the score." for verb, names in groups.items() if names
        ]
    else:
        usual = float(points[column.median_code])
        curve = [Point(float(column.levels[code]), float(points[code])) for code in _drawn_codes(column, terms)]
        sentences = _trend(column, points - usual)
    if column.counts[MISSING]:
        curve.append(Point(None, float(points[MISSING])))
        sentences += [f"A missing value {verb} the score." for verb in VERBS if _differs(points[MISSING] - usual, verb)]
    return tuple(curve), sentences


def _verb(change: float) -> str:
    return VERBS[change < 0]


def _differs(change: float, verb: str) -> bool:
    return abs(change) >= FLAT and _verb(float(change)) == verb


def _drawn_codes(column: Column, terms: Sequence[Term]) -> list[int]:
    """Both sides of every step are among them, so that a step is drawn upright."""
    last = len(column.levels) - 1
    if last <= EVERY_LEVEL:
        return list(range(1, last + 1))
    cuts = [factor.at for term in terms for factor in term.factors if isinstance(factor.at, float)]
    steps = np.searchsorted(column.levels[1:], cuts)
    codes = np.concatenate([np.searchsorted(column.at_most, CURVE_SHARES), steps, steps + 1])
    return [int(code) for code in np.unique(codes.clip(1, last))]


def _trend(column: Column, change: Floats) -> list[str]:
    """What values on each side of the median do, from their points against the median's."""
    middle = column.median_code
    shown = wording.shown(column, column.levels[middle : middle + 1])
    median, sentences = wording.amount(float(shown[0]), wording.unit_of(column)), []
    for side, changes in (("above", change[middle + 1 :]), ("under", change[1:middle])):
        verbs = [
            verb
            for verb in VERBS
            if any(_differs(float(c), verb) for c in (changes.max(initial=0), changes.min(initial=0)))
        ]
        if len(verbs) == 1:
            most = wording.figure(round(float(np.abs(changes).max()), 1) or 0.1)
            sentences.append(f"A value {side} {median} {verbs[0]} the score, by up to {most}.")
        elif verbs:
            sentences.append(f"Some values {side} {median} raise the score and others lower it.")
    return sentences


def _line(leads: Leads, term: Term) -> Line:
    factor = term.factors[0]
    if factor.shape == "detector":
        return Line(term.weight, f"× {factor.title}", "From 0 to 1: the more unusual the lead, the higher")
    if factor.shape == "formula":
        from scoring.formula.ranked import term_words

        return Line(term.weight, *term_words(term))
    column = leads.by_name[factor.measure]
    if factor.shape == "z":
        exactly = f"({_less('value', column.mean)}) ÷ {_constant(column.deviation)}; a missing value gives 0"
        return Line(term.weight, f"× {column.name}, in standard deviations from its mean", exactly)
    if factor.shape not in CURVES:
        return Line(term.weight, "if " + " and ".join(map(wording.condition, term.factors)), "")
    high, median = factor.shape.startswith("high"), column.quantile(0.5)
    sign = "" if high else "−"
    if factor.shape.endswith("rank"):
        words = f"× how {'high' if high else 'low'} {column.name} ranks"
        return Line(term.weight, words, f"max(0, {sign}Φ⁻¹(percentile)) ÷ {SCORE_UNIT}")
    words = (
        f"× how far {column.name} is {'above' if high else 'under'} {wording.amount(median, wording.unit_of(column))}"
    )
    exactly = f"max(0, {sign}asinh(({_less('value', median)}) ÷ {_constant(column.spread)})) ÷ {SCORE_UNIT}"
    return Line(term.weight, words, exactly)


def _less(what: str, number: float) -> str:
    return f"{what} {'+' if number < 0 else '−'} {_constant(abs(number), 8)}"


def _constant(number: float, digits: int = 6) -> str:
    """Rounded first, so that millions are written out and get no exponent."""
    return f"{float(f'{number:.{digits}g}'):,.15g}"
