"""The formula, ratio study and audit that the example investigation comes with."""

from investigations.pipeline.conditions import Condition
from investigations.pipeline.measures import Summary
from investigations.pipeline.model_recipes import FormulaRecipe, RatioStudyRecipe
from investigations.pipeline.recipe import Recipe

FORMULA_TERMS = 15


def with_studies(recipe: Recipe) -> Recipe:
    """An over-65 exemption gives away the owner's age, so it is marked sensitive and left out of the ranking."""
    over_65 = Condition(column="exemptions", test="contains", value="OV65")
    age = Summary(name="Over-65 exemptions", dataset="parcels", how="count", where=(over_65,))
    price = FormulaRecipe(
        name="Sale price",
        dataset="parcels",
        explain="sale_price",
        using=("property_class", "living_area", "lot_area", "bedrooms", "year_built", "condition"),
        place=("longitude", "latitude"),
        max_terms=FORMULA_TERMS,
    )
    ratios = RatioStudyRecipe(name="Assessments", dataset="parcels", assessed="assessed_value", price="sale_price")
    relevant = ["Homestead exemptions", "Exemptions on whole-home rentals", "living_area", "condition", "year_built"]
    return recipe.changed(
        measures=[*recipe.measures, age],
        ranking=dict(recipe.ranking) | {"left_out": (*recipe.ranking.left_out, age.name)},
        formulas=[price],
        ratio_studies=[ratios],
        audit={"marks": dict.fromkeys(relevant, "relevant") | {age.name: "sensitive"}},
    )
