"""How matching came out: the counts, the pairs near the cut-off, and the rows that found nothing."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import path

from investigations.errors import Invalid
from investigations.models import Membership, Role
from investigations.pages.guards import page, show
from investigations.pages.match_setup import show_form
from investigations.selectors import jobs, matches, matching, recipes
from investigations.selectors.stored import stored_table
from investigations.services import verdicts

PAIRS_AT_A_TIME, MOST_PAIRS = 4, 100
ROWS_A_PAGE = 50
# Past this the page would be slow and unreadable. The export has every column.
MOST_COLUMNS = 30
ANSWERS = {"same": True, "different": False, "withdraw": None}


class SampleForm(forms.Form):
    around = forms.FloatField(required=False, min_value=1, max_value=100)
    count = forms.IntegerField(required=False, min_value=1, max_value=MOST_PAIRS)


@page(get=Role.VIEWER)
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    job = jobs.latest_ranking_job(member, "example", "run")
    ranking = member.investigation.ranking
    if ranking is None:
        if member.is_reporter and not (job and job.is_unfinished):
            return show_form(request, member)
        return show(request, member, "matches/waiting.html", job=job)
    outcomes = matches.outcomes(member)
    wanted = [outcome for outcome in outcomes if outcome.dataset == request.GET.get("with")]
    chosen = next(iter(wanted + outcomes), None)
    used = recipes.required(member).used_datasets
    return show(
        request,
        member,
        "matches/overview.html",
        # A failure from before the current ranking is old news.
        job=job if job and (job.is_unfinished or (job.finished_at or job.created_at) > ranking.created_at) else None,
        outcomes=outcomes,
        chosen=chosen,
        histogram=chosen and _histogram(chosen),
        unused=[reading.dataset for name, reading in matching.ready(member).items() if name not in used],
    )


@page(get=Role.REPORTER, post=Role.REPORTER)
def pairs(request: HttpRequest, member: Membership, dataset: str) -> HttpResponse:
    """Loaded after the page. A verdict is posted here, and the pairs are drawn again."""
    form = SampleForm(request.GET)
    if not form.is_valid():
        raise Invalid(f"Ask for at most {MOST_PAIRS} pairs, around a probability from 1% to 100%.")
    if request.method == "POST":
        if request.POST.get("answer") not in ANSWERS:
            raise Invalid("Say whether the two rows are the same or different.")
        keys = request.POST.get("left", ""), request.POST.get("right", "")
        verdicts.give(member, dataset, *keys, ANSWERS[request.POST["answer"]])
    outcome = matches.outcome(member, dataset)
    count, around = form.cleaned_data["count"] or PAIRS_AT_A_TIME, form.cleaned_data["around"] or 100 * outcome.cut_off
    above, below = outcome.samples(count, form.cleaned_data["around"] and around / 100)
    more = (
        min(count + PAIRS_AT_A_TIME, MOST_PAIRS) if count in (len(above), len(below)) and count < MOST_PAIRS else None
    )
    sides = {"above": above, "below": below}
    return show(request, member, "matches/pairs.html", outcome=outcome, sides=sides, around=around, more=more)


@page(get=Role.REPORTER)
def unmatched(request: HttpRequest, member: Membership, dataset: str) -> HttpResponse:
    outcome, search = matches.outcome(member, dataset), request.GET.get("search", "")
    found = outcome.unmatched_rows(search)
    shown = Paginator(range(len(found)), ROWS_A_PAGE).get_page(request.GET.get("page"))
    rows, table = found[list(shown)], stored_table(outcome.primary.folder)
    columns = list(dict.fromkeys([*outcome.run.recipe.match_columns(outcome.run.recipe.primary), *table.names]))
    cells = table.take(rows, columns[:MOST_COLUMNS]).to_pylist()
    return show(
        request,
        member,
        "matches/unmatched.html",
        outcome=outcome,
        search=search,
        page=shown,
        columns=columns[:MOST_COLUMNS],
        hidden_columns=max(len(columns) - MOST_COLUMNS, 0),
        rows=[
            (line, miss, row.values())
            for line, miss, row in zip(table.lines[rows].tolist(), outcome.nearest_misses(rows), cells, strict=True)
        ],
    )


def _histogram(outcome: matches.Outcome) -> dict[str, Any] | None:
    counts = outcome.histogram
    if not any(counts):
        return None
    step = 1 / len(counts)
    bars = [{"from": place * step, "to": (place + 1) * step, "pairs": count} for place, count in enumerate(counts)]
    ticks = [0, *(10**power for power in range(1, len(str(max(counts)))))]
    across = {"type": "quantitative", "scale": {"domain": [0, 1]}}
    tooltip = [*({"field": edge, "format": ".0%"} for edge in ("from", "to")), {"field": "pairs", "format": ","}]
    return {
        "width": "container",
        "height": 140,
        "layer": [
            {
                "data": {"values": bars},
                "mark": {"type": "bar", "binSpacing": 2, "aria": False},
                "encoding": {
                    "x": {
                        **across,
                        "field": "from",
                        "bin": "binned",
                        "title": "Chance of being the same party",
                        "axis": {"format": ".0%", "values": [0, 0.25, 0.5, 0.75, 1]},
                    },
                    "x2": {"field": "to"},
                    # Sure pairs outnumber the doubtful ones, which matter here, many times over.
                    "y": {
                        "field": "pairs",
                        "type": "quantitative",
                        "title": "Pairs (log scale)",
                        "scale": {"type": "symlog"},
                        "axis": {"values": ticks, "format": ",d"},
                    },
                    "color": {
                        "condition": {
                            "test": {"field": "from", "gte": outcome.cut_off - step / 2},
                            "value": "var(--accent)",
                        },
                        "value": "var(--edge)",
                    },
                    "tooltip": tooltip,
                },
            },
            {
                "data": {"values": [{"cut": outcome.cut_off}]},
                "mark": {"type": "rule", "strokeDash": [4, 3], "aria": False},
                "encoding": {"x": {**across, "field": "cut"}},
            },
        ],
    }


routes = [
    path("matches/", overview, name="matches"),
    path("matches/with/<str:dataset>/pairs/", pairs, name="match-pairs"),
    path("matches/with/<str:dataset>/unmatched/", unmatched, name="unmatched"),
]
