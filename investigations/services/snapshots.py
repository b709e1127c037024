"""Tying a decision to the rows that its author was looking at."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from investigations import access
from investigations.errors import Invalid
from investigations.models import LeadSnapshot
from investigations.selectors.leads import Leads
from investigations.services import activity

# Every page reads what the team has decided, so one action may add only so much of it.
MOST_AT_ONCE = 5000


def take(leads: Leads, positions: Sequence[int]) -> list[LeadSnapshot]:
    """One snapshot for each position, shared with earlier decisions on the same version of the lead.

    Call it in the decision's transaction, which from then on holds the investigation's lock.
    """
    if not 0 < len(positions) <= MOST_AT_ONCE:
        raise Invalid(f"Choose between 1 and {MOST_AT_ONCE:,} leads, not {len(positions):,}.")
    run = leads.run
    keys = iter(run.members_in(run.recipe.primary, positions)["key"].to_pylist())
    counts = run.row_counts(run.recipe.primary, np.asarray(positions)).tolist()
    wanted = [
        LeadSnapshot(
            investigation=leads.member.investigation,
            lead_id=run.ids[position].as_py(),
            fingerprint=int(run.fingerprints[position]),
            row_keys=list(islice(keys, count)),
            title=run.titles[position].as_py() or "",
            subtitle=run.subtitles[position].as_py() or "",
        )
        for position, count in zip(positions, counts, strict=True)
    ]
    activity.lock(leads.member)  # The ledger reads on from the last id that it saw, so ids must commit in order.
    LeadSnapshot.objects.bulk_create(wanted, ignore_conflicts=True)
    saved = access.owned(leads.member, LeadSnapshot).filter(lead_id__in=[one.lead_id for one in wanted])
    by_version = {(one.lead_id, one.fingerprint): one for one in saved.defer("row_keys")}
    return [by_version[one.lead_id, one.fingerprint] for one in wanted]
