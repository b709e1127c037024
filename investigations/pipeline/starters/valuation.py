"""Properties whose value is out of line with their size and their neighbours."""

from investigations.pipeline.measures import Arithmetic, BaseMeasure, Fill, Prefix, Relative
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.starters.questions import Answers, Question, Starter

VALUES = {"market": "Market value", "land": "Assessed land value", "total": "Assessed total value"}
SIZES = {
    "Lot area": ("lot_width", "lot_depth"),
    "Building area": ("building_width", "building_depth"),
    "Building volume": ("building_width", "building_depth", "stories"),
}


def _build(recipe: Recipe, answers: Answers) -> list[BaseMeasure]:
    neighbours = (answers["zip"], "ZIP3", answers["borough"])
    steps: list[BaseMeasure] = [Prefix(name="ZIP3", of=answers["zip"], length=3, ranked=False)]
    filled = {}
    for question in (*VALUES, *SIZES["Lot area"], *SIZES["Building volume"]):
        if column := answers[question]:
            filled[question] = f"{column}, filled"
            steps.append(Fill(name=filled[question], of=column, by=neighbours, zero_is_missing=True, ranked=False))
    sizes = {}
    for size, questions in SIZES.items():
        factors = tuple(filled[question] for question in questions if question in filled)
        sizes[size] = size if len(factors) > 1 else factors[0]
        if len(factors) > 1:
            steps.append(Arithmetic(name=size, how="product", of=factors, ranked=False))
    ratios = [
        Arithmetic(name=f"{title} per {size.lower()}", how="ratio", of=(filled[value], sizes[size]))
        for value, title in VALUES.items()
        for size in SIZES
    ]
    peers = {"ZIP": answers["zip"], "ZIP3": "ZIP3", "tax class": answers["tax_class"], "borough": answers["borough"]}
    relatives = [
        Relative(name=f"{ratio.name}, against its {title}", of=ratio.name, by=column)
        for title, column in peers.items()
        for ratio in ratios
    ]
    return [*steps, *ratios, *relatives]


STARTER = Starter(
    title="Property valuation",
    description="Divides three values by lot area, building area and building volume, and compares each with the mean "
    "for its ZIP, ZIP3, tax class and borough: 45 measures. Blanks and zeros are filled from neighbours.",
    questions=(
        Question("market", "Market value", "number", ["fullval|market|mkt|apprais"]),
        Question("land", "Assessed land value", "number", ["avland|assess.*land|land.*(val|assess)"]),
        Question("total", "Assessed total value", "number", ["avtot|assess.*tot|tot.*assess", "assess|tot.*val"]),
        Question(
            "lot_width", "Lot width, or its area", "number", ["(lot|lt)(front|width)", "(lot|land).*(area|sq|size)"]
        ),
        Question("lot_depth", "Lot depth, unless you chose its area", "number", ["(lot|lt)depth"], optional=True),
        Question(
            "building_width",
            "Building width, or its footprint",
            "number",
            ["(bldg?|building)(front|width)", "footprint|(bldg?|building|living|gross).*(area|sq|size)"],
        ),
        Question(
            "building_depth",
            "Building depth, unless you chose its footprint",
            "number",
            ["(bldg?|building)depth"],
            optional=True,
        ),
        Question("stories", "Number of stories", "number", ["stor(y|ie|ey)|floors"]),
        Question("zip", "ZIP code", "column", ["(situs|site|prop).*zip", "zip|postal|postcode"]),
        Question("tax_class", "Tax class", "column", ["taxcl", "class|landuse|usecode"]),
        Question("borough", "Borough, or another large area", "column", ["boro", "county|town|city|district|ward"]),
    ),
    build=_build,
)
