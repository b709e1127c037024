"""Owners who claim a tax break for living in a home that they rent out whole, or in several homes at once."""

import numpy as np
import pyarrow.compute as pc

from investigations.pipeline.conditions import Condition
from investigations.pipeline.measures import Summary
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.scope import Tables
from investigations.pipeline.starters.questions import Answers, Question, Starter
from investigations.pipeline.text import cells, words
from investigations.tables import Source
from scoring.measures.categories import Positions, encode
from scoring.measures.summaries import summarise

# As appraisal rolls write it, the most specific first. A roll may also have a yes-or-no column.
HOMESTEAD_CODES = ("HOMESTEAD", "HS", "HMSTD", "HX", "HOMEOWNER", "HO", "HOM", "STAR", "PRE", "YES", "Y", "TRUE")
DENIALS = ("non-homestead", "non homestead", "no homestead")
ROWS_FOR_A_GUESS = 20_000


def _build(recipe: Recipe, answers: Answers) -> list[Summary]:
    roll, rental_type = answers["roll"], answers["rental_type"]
    exempt = [Condition(column=answers["exemptions"], test="has_word", value=answers["code"])]
    if answers["code"].lower() == "homestead":
        exempt.append(Condition(column=answers["exemptions"], test="does_not_contain", value=DENIALS))
    measures = [
        Summary(name="Properties owned", dataset=roll, how="count"),
        Summary(name="Homestead exemptions", dataset=roll, how="count", where=tuple(exempt)),
    ]
    if answers["address"]:
        name, where = "Exemptions on rentals", [*exempt, Condition(column=answers["address"], test="matched")]
        if rental_type and answers["lived_in"]:
            # Someone who lets a room in her own home is entitled to the exemption on it.
            name = "Exemptions on whole-home rentals"
            where.append(Condition(column=rental_type, of_primary=True, test="is_not_blank"))
            where.append(Condition(column=rental_type, of_primary=True, test="is_not", value=answers["lived_in"]))
        measures.append(Summary(name=name, dataset=roll, how="count", where=tuple(where)))
    if answers["amount"]:
        measures.append(
            Summary(name="Total exempted", dataset=roll, how="sum", column=answers["amount"], where=tuple(exempt))
        )
    if answers["value"]:
        measures.append(Summary(name="Average property value", dataset=roll, how="mean", column=answers["value"]))
    if rental_type:
        measures.append(Summary(name="Rental type", dataset=recipe.primary, how="commonest", column=rental_type))
    return measures


def _guess_code(recipe: Recipe, tables: Tables, answers: Answers) -> str:
    if not answers["exemptions"]:
        return ""
    roll = tables[answers["roll"]]
    written = pc.unique(cells(roll, answers["exemptions"], _sample(roll)))
    used = set(pc.unique(words(written).flatten()).to_pylist())
    return next((code for code in HOMESTEAD_CODES if code in used), "")


def _guess_lived_in(recipe: Recipe, tables: Tables, answers: Answers) -> str:
    """The type of rental whose hosts mostly get their mail at the rental, judging by the house number."""
    link = recipe.link_to(answers["roll"])
    addresses = list(dict.fromkeys(field.left[0] for field in (link.fields if link else ()) if field.kind == "address"))
    if len(addresses) < 2 or not answers["rental_type"]:
        return ""
    permits = tables[recipe.primary]
    rows = _sample(permits)
    one, other = (pc.list_element(words(cells(permits, name, rows)), 0) for name in addresses[:2])
    at_home = pc.and_(pc.equal(one, other), pc.not_equal(one, "")).to_numpy(zero_copy_only=False)
    types, names = encode(cells(permits, answers["rental_type"], rows))
    shares = summarise("mean", at_home[types >= 0].astype(np.float64), types[types >= 0], len(names))
    return str(names[int(shares.argmax())].as_py()) if shares.max(initial=0) > 0.5 else ""


def _sample(table: Source) -> Positions:
    return np.sort(np.random.default_rng(0).choice(len(table), min(len(table), ROWS_FOR_A_GUESS), replace=False))


STARTER = Starter(
    title="Homestead exemptions",
    description="Finds rental operators who claim the exemption on a home that they let whole, or on more than one. "
    "Needs a list of rentals, linked to an appraisal roll.",
    questions=(
        Question("roll", "The appraisal roll", "linked", ["parcel|apprais|assess|roll|propert|cad"]),
        Question(
            "exemptions",
            "The column that lists a property’s exemptions",
            "column",
            ["^exemptions?$|exempt.*(code|type|list|cd)", "homestead(?!.*(am|val))|^hs$", "exempt(?!.*(am|val))"],
            within="roll",
        ),
        Question("code", "What it says for a homestead", "text", guess=_guess_code),
        Question("amount", "The amount exempted", "number", ["(exempt|homestead|hs).*(am|val|tot)"], "roll", True),
        Question("value", "The property’s value", "number", ["market|apprais|fullval", "assessed|val"], "roll", True),
        Question(
            "address",
            "The roll’s address that is matched to the rental’s",
            "address",
            ["situs|site|prop|location|physical", "^(?!.*(mail|owner|bill))"],
            within="roll",
            optional=True,
        ),
        Question(
            "rental_type",
            "The type of rental",
            "column",
            ["(rental|permit|licen|str|room).*type", "type"],
            optional=True,
        ),
        Question(
            "lived_in",
            "The type where the owner lives there too",
            "value",
            ["^(?!.*(non|not)).*(owneroccup|hosted|primary|room|share)"],
            within="rental_type",
            optional=True,
            guess=_guess_lived_in,
        ),
    ),
    build=_build,
)
