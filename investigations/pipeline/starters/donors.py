"""Those who both give to officials and are paid by them."""

from investigations.pipeline.conditions import Filter
from investigations.pipeline.measures import Arithmetic, BaseMeasure, DaysBetween, Summary
from investigations.pipeline.recipe import Recipe
from investigations.pipeline.schema import RecipeError
from investigations.pipeline.starters.questions import Answers, Question, Starter


def _build(recipe: Recipe, answers: Answers) -> list[BaseMeasure | Filter]:
    donations, contracts = answers["donations"], answers["contracts"]
    if donations == contracts:
        raise RecipeError("Choose one dataset for the donations and another for the contracts.")
    parts: list[BaseMeasure | Filter] = [
        Summary(name="Donations", dataset=donations, how="count"),
        Summary(name="Total given", dataset=donations, how="sum", column=answers["given"]),
        Summary(name="Largest donation", dataset=donations, how="maximum", column=answers["given"]),
        Summary(name="Contracts", dataset=contracts, how="count"),
        Summary(name="Total awarded", dataset=contracts, how="sum", column=answers["awarded"]),
        Summary(name="Largest contract", dataset=contracts, how="maximum", column=answers["awarded"]),
        Arithmetic(name="Awarded per dollar given", how="ratio", of=("Total awarded", "Total given")),
    ]
    if answers["recipient"]:
        parts.append(Summary(name="Recipients", dataset=donations, how="distinct", column=answers["recipient"]))
    if answers["agency"]:
        parts.append(Summary(name="Awarding agencies", dataset=contracts, how="distinct", column=answers["agency"]))
    if answers["given_on"] and answers["awarded_on"]:
        parts += [
            Summary(name="First donation", dataset=donations, how="minimum", column=answers["given_on"], ranked=False),
            Summary(
                name="First contract", dataset=contracts, how="minimum", column=answers["awarded_on"], ranked=False
            ),
            DaysBetween(
                name="Days from first donation to first contract", start="First donation", end="First contract"
            ),
        ]
    counts = {"Donations": donations, "Contracts": contracts}
    return parts + [Filter(of=count, test="is", value=0) for count, name in counts.items() if name != recipe.primary]


STARTER = Starter(
    title="Donors and contractors",
    description="Keeps those who are in both files, and compares what they gave with what they were awarded, and when. "
    "Needs a list of donations linked to a list of contracts, either way round.",
    questions=(
        Question(
            "donations", "The donations", "dataset", ["dona|donor|contrib|gift|lobby", "^(?!.*(contract|vendor))"]
        ),
        Question("given", "The amount given", "number", ["amount|amt", "compens|total|sum|value"], "donations"),
        Question("given_on", "The date of the donation", "date", ["receiv|contrib|dona", ""], "donations", True),
        Question("recipient", "Who received it", "column", ["recipient|candidate|committee"], "donations", True),
        Question("contracts", "The contracts", "dataset", ["contract|vendor|award|purchas|payment"]),
        Question("awarded", "The amount awarded", "number", ["award", "amount|amt|total|value"], "contracts"),
        Question("awarded_on", "The date of the award", "date", ["award|approv|sign", "start", ""], "contracts", True),
        Question("agency", "Who awarded it", "column", ["agency|department|dept|buyer"], "contracts", True),
    ),
    build=_build,
)
