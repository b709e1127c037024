"""Mixes other kinds of lead into the queue when the top of the list is giving nothing."""

from itertools import cycle

import numpy as np

from scoring.columns import Floats, Positions
from scoring.leads import Leads
from scoring.learn import SUSPICIOUS
from scoring.space import coordinates

FIRST_LABELS = 5  # the top of the list gets this many tries
THIN_SHARE = 0.15  # with no more suspicious labels than this, there is probably a better story elsewhere
ROUND = 5
EXPLORED_PLACES = 100  # a reviewer will have retrained before reaching the end of these
# Exploring leads come in turn from the top of detectors that see different things, and (None) from anywhere.
SOURCES = ("mismatch", "local_isolation", None, "tails", "isolation", None)
POOL_PER_SOURCE = 2000
NOVELTY_CAP = 1.5  # times the usual distance from what was seen; farther than this is simply new
SEEN_AT_MOST = 500  # labelled leads to keep away from; more change little and take long


def explored_per_round(labels: Floats) -> int:
    """How many of every five leads in the queue explore."""
    if len(labels) < FIRST_LABELS:
        return 0
    share = np.mean(labels >= SUSPICIOUS)
    return 4 if share == 0 else 2 if share <= THIN_SHARE else 0


def top(values: Floats, count: int) -> Positions:
    """The positions of the `count` largest values, and of any that tie with the last, in no order of size."""
    if count >= len(values):
        return np.arange(len(values))
    return np.flatnonzero(values >= np.partition(values, -count)[-count])


def mix(leads: Leads, best: Positions, labelled: Positions, labels: Floats) -> Positions:
    """As many places of the queue as `best` has unlabelled leads in score order, with exploring leads among them."""
    explored = explored_per_round(labels)
    if not explored or not leads.usable:
        return best
    tops = [top(leads.rarity(name), POOL_PER_SOURCE)[: 2 * POOL_PER_SOURCE] for name in SOURCES if name]
    pool = np.setdiff1d(np.concatenate([*tops, leads.sample(2 * POOL_PER_SOURCE)]), labelled)
    points = coordinates(leads.usable, pool, "rank")
    lengths = np.square(points).sum(axis=0)

    def distances(rows: Positions) -> Floats:
        seen = coordinates(leads.usable, rows, "rank")
        squares = (np.square(seen).sum(axis=0)[:, None] - 2 * seen.T @ points).min(axis=0) + lengths
        return np.asarray(np.sqrt(squares.clip(0)))

    novelty = distances(labelled[:: -(-len(labelled) // SEEN_AT_MOST)])
    free = np.ones(len(pool), dtype=bool)
    # Starting elsewhere as labels come in gives every source its turn, however often the model is retrained.
    sources = cycle(np.roll(np.array(SOURCES), -(len(labels) // ROUND - 1) * explored))
    queue: list[int] = []
    by_score = (int(lead) for lead in best if lead not in queue)
    for place in range(len(best)):
        if place % ROUND < ROUND - explored or not free.any():
            lead = next(by_score)
        else:
            appeal = novelty
            if source := next(sources):
                appeal = leads.rarity(source)[pool] * np.minimum(novelty, NOVELTY_CAP * novelty.mean())
            lead = int(pool[np.where(free, appeal, -1).argmax()])
        queue.append(lead)
        free &= pool != lead
        novelty = np.minimum(novelty, distances(np.array([lead])))
    return np.array(queue, dtype=np.intp)
