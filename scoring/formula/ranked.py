"""Puts a formula into a ranking's model, so that scoring, explaining and exporting treat it like any other."""

import pandas as pd
from pydantic import TypeAdapter

from scoring import columns, model
from scoring.formula.columns import Column, Floats, Inputs
from scoring.formula.factors import Among, Blank, Factor, figure
from scoring.formula.model import Formula

# A ranking's factor keeps its settings in one hashable value, so ours goes there as JSON text.
_CODEC: TypeAdapter[tuple[Column, Factor]] = TypeAdapter(tuple[Column, Factor])


def as_model(formula: Formula, labels: int) -> model.Model:
    described = {column.name: column for column in formula.columns}

    def packed(factor: Factor) -> model.Factor:
        (name,) = factor.columns
        return model.Factor(name, "formula", _CODEC.dump_json((described[name], factor)).decode())

    terms = zip(formula.weights, formula.terms, strict=True)
    packed_terms = tuple(model.Term(weight, tuple(map(packed, term))) for weight, term in terms)
    return model.Model("formula", formula.intercept, packed_terms, labels)


def factor_values(packed: str, measure: columns.Column, rows: columns.Rows) -> Floats:
    column, factor = _CODEC.validate_json(packed)
    if measure.is_number:
        return factor.values(Inputs(pd.DataFrame({column.name: measure.values(rows)}), [column]))
    categories = [None, *map(measure.category, range(1, len(measure.counts)))]
    return factor.values(Inputs(pd.DataFrame({column.name: categories}), [column]))[measure.codes[rows]]


def term_words(term: model.Term) -> tuple[str, str]:
    """What the weight is multiplied by, and what else a reader needs to work that out."""
    factors = [_CODEC.validate_json(str(factor.at)) for factor in term.factors]
    filled = [column for column, factor in factors if not isinstance(factor, Among | Blank)]
    notes = "; ".join(f"A blank {column.name} counts as {figure(column.fill)}" for column in filled)
    return " ".join(f"× ({factor.words()})" for _, factor in factors), notes
