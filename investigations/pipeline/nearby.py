"""The rows that came closest to joining each lead, for a person who thinks that the linker missed one."""

import numpy as np

from investigations.pipeline.members import Leads, Members

# More would be look-alikes that nobody reads.
ROWS_A_LEAD = 3


def near_misses(leads: Leads, dataset: str) -> Members:
    """For each lead, the likeliest rows of a dataset that a stored pair offers it and that are not its own."""
    links, own = leads.links[dataset], leads.members[dataset]
    left, right = (links.column(side).astype(np.int64) for side in ("left", "right"))
    pair = np.arange(len(left))
    if own is leads.primary:
        left, right, pair = np.concatenate([left, right]), np.concatenate([right, left]), np.tile(pair, 2)
    lead_of = np.empty(len(leads.primary.row), dtype=np.int64)
    lead_of[leads.primary.row] = leads.primary.lead
    offered = Members(lead_of[left], right, left, pair, links.column("probability")[pair].astype(np.float64))
    offered = offered.take(~np.isin(offered.lead << 32 | offered.row, own.lead << 32 | own.row))
    offered = offered.take(np.lexsort((-offered.probability, offered.lead)))
    offered = offered.take(np.sort(np.unique(offered.lead << 32 | offered.row, return_index=True)[1]))
    return offered.take(np.arange(len(offered.lead)) - np.searchsorted(offered.lead, offered.lead) < ROWS_A_LEAD)
