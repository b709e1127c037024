"""Exactly what the list shows, as a table for a spreadsheet."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations import access
from investigations.models import Note, Role, Status, User
from investigations.pipeline import lead_table, record_table
from investigations.selectors import recipes
from investigations.selectors.leads import Leads, Positions
from investigations.selectors.ledger import Decided
from investigations.selectors.stored import run_readings
from investigations.tables.arrays import in_threads

# So that the memory needed does not grow with the list.
LEADS_AT_A_TIME = 2**16
OWN_COLUMNS = 25


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Notes and who labelled what stay out of a file unless they are asked for."""

    records: bool = False
    notes: bool = False
    labellers: bool = False


def export(
    leads: Leads, positions: Positions, layout: Layout, link_prefix: str, kind: str = "csv"
) -> Iterator[pa.Table]:
    """The table in parts, of which there is at least one."""
    access.require(leads.member, Role.REPORTER)
    extra = _decided_columns(leads, positions, layout)
    stale = np.isin(positions, list(leads.stale))
    extra["score_is_stale"] = pc.if_else(stale, "yes", pa.scalar(None, pa.string()))
    tables, verdicts = recipes.tables(run_readings(leads.ranking.run)), leads.verdicts.within(leads.run).keyed
    build = record_table if layout.records else lead_table

    def part(start: int) -> pa.Table:
        some = slice(start, start + LEADS_AT_A_TIME)
        ids = leads.run.ids.take(positions[some]).cast(pa.string())
        columns = {name: column[some] for name, column in extra.items()}
        columns["link"] = pc.binary_join_element_wise(link_prefix, ids, "")
        return build(leads.stored, tables, positions[some], columns, verdicts, kind)

    return in_threads(part, range(0, len(positions) or 1, LEADS_AT_A_TIME))


def shape(leads: Leads, positions: Positions, layout: Layout) -> tuple[int, int]:
    """The table's rows, and about how many columns it has."""
    run, tables = leads.run, recipes.tables(run_readings(leads.ranking.run))
    if not layout.records:
        return len(positions), OWN_COLUMNS + len(run.measures) + len(tables[run.recipe.primary].names)
    rows = sum(int(run.row_counts(dataset, positions).sum()) for dataset in run.recipe.used_datasets)
    return rows, OWN_COLUMNS + sum(len(table.names) for table in tables.values())


def verification(lead: Decided) -> str:
    """A file travels without its context, so anything short of a confirmation of these very rows says so."""
    if lead.outdated_status or lead.status not in (Status.CONFIRMED, Status.RULED_OUT):
        return "unverified"
    return lead.status.label.lower()


def _decided_columns(leads: Leads, positions: Positions, layout: Layout) -> dict[str, pa.Array]:
    decisions, decided = leads.decisions, leads.decisions.by_position
    # Each column is worked out for the touched leads and one untouched stand-in, then spread over the rest.
    slots = np.zeros(len(leads.run), dtype=np.int64)
    notes = _notes(leads) if layout.notes else {}
    touched = sorted({*decided, *notes})
    slots[touched] = np.arange(1, len(touched) + 1)
    wanted, states = slots[positions], [Decided(), *map(decisions.of, touched)]

    def column(value: Callable[[Decided], object], kind: pa.DataType) -> pa.Array:
        return pa.array([value(lead) for lead in states], kind).take(wanted)

    columns = {
        "status": column(verification, pa.string()),
        "stage": column(lambda lead: lead.status.label, pa.string()),
        "label": column(decisions.my_label, pa.int64()),
        "team_label": column(decisions.team_label, pa.float64()),
        "label_count": column(lambda lead: len(lead.labels), pa.int64()),
        "assignee": column(lambda lead: str(leads.people.get(lead.assignee_id or 0, "")) or None, pa.string()),
        "changed": column(lambda lead: "yes" if decisions.changed(lead) else None, pa.string()),
    }
    if layout.labellers:
        names = User.objects.in_bulk({user for lead in decided.values() for user in lead.labels})

        def labellers(lead: Decided) -> str | None:
            given = lead.labels.items() if decisions.may_see_labels(lead) else ()
            return "; ".join(f"{names[user]}: {value}" for user, value in given) or None

        columns["labelled_by"] = column(labellers, pa.string())
    if layout.notes:
        columns["notes"] = pa.array([None, *map(notes.get, touched)], pa.string()).take(wanted)
    return columns


def _notes(leads: Leads) -> dict[int, str]:
    placed = leads.decisions.ledger.places
    lines: dict[int, list[str]] = {}
    for note in access.owned(leads.member, Note).select_related("author").order_by("pk"):
        if place := placed.get(note.snapshot_id):
            lines.setdefault(place.position, []).append(f"{note.author}, {note.created_at:%Y-%m-%d}: {note.text}")
    return {position: "\n".join(texts) for position, texts in lines.items()}
