"""Spreads what was found for distinct rows over all their copies, applies verdicts, and lays out the evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from linkage.arrays import Array, best_of_each, join, pair_keys, run_starts, to_arrow
from linkage.compare import Pairs
from linkage.gather import Distinct
from linkage.levels import Route
from linkage.links import Links
from linkage.model import KINDRED, NAMELESS, Model, only_a_middle_name, only_addresses
from linkage.spec import LOWEST_PROBABILITY, LinkError, Verdict

NEARLY_CERTAIN = 1 - 1e-6  # Log-odds must stay finite for the evidence to add up.
MOST_PAIRS = 40_000_000
MOST_COPIES = 30  # Among repeats, a row with more copies than this is paired with the first of them only.


@dataclass(frozen=True)
class Found:
    """Pairs of a distinct left row and a distinct right row."""

    left: Array
    record: Array
    probability: Array
    route: Array


def to_links(
    found: Found,
    distinct: Array,
    records: Distinct,
    verdicts: Sequence[Verdict],
    compare: Callable[[Array, Array], tuple[Pairs, Array]],
    model: Model,
    right_rows: int | None,
) -> Links:
    """`distinct` gives each left row's distinct row. With no `right_rows`, the pairs are the left table's repeats.

    `compare` takes left and right rows, and also says where one names several people and the other does not.
    """
    repeats = right_rows is None
    likely = np.flatnonzero(found.probability >= LOWEST_PROBABILITY)
    record, rows = records.record, records.rows
    if repeats:
        paired = run_starts(record) | (np.bincount(record)[record] <= MOST_COPIES)
        record, rows = record[paired], rows[paired]
    size = np.sum(np.bincount(distinct)[found.left[likely]] * np.bincount(record)[found.record[likely]])
    if size > MOST_PAIRS:
        raise LinkError(
            f"These fields give {size:,} matching pairs, and the limit is {MOST_PAIRS:,}. "
            "Add a field that tells the rows apart, or ignore the values that most rows share."
        )
    pair, left = join(found.left[likely], distinct)
    copy, right = join(found.record[likely[pair]], record)
    pair = likely[pair[copy]]
    latest = {(each.left, each.right): each.same for each in verdicts}
    decided = np.array(list(latest), np.int64).reshape(-1, 2)
    left = np.concatenate([left[copy], decided[:, 0]])
    right = np.concatenate([rows[right], decided[:, 1]])
    probability = np.concatenate([found.probability[pair], list(latest.values())]).clip(
        1 - NEARLY_CERTAIN, NEARLY_CERTAIN
    )
    route = np.concatenate([found.route[pair], np.full(len(decided), Route.VERDICT, np.uint8)])

    keys = pair_keys(np.minimum(left, right), np.maximum(left, right)) if repeats else pair_keys(left, right)
    kept = best_of_each(keys, probability + (route == Route.VERDICT))
    kept = kept[left[kept] != right[kept]] if repeats else kept
    (pairs, uneven), probability = compare(left[kept], right[kept]), probability[kept]
    route = route[kept]
    if model.spec.same == "person":
        # A couple's record is each partner's, so a second hop can lead from one partner to the other.
        astray = only_addresses(pairs.levels, model.spec) & (route != Route.VERDICT)
        probability[astray] = np.minimum(probability[astray], NAMELESS / (1 + NAMELESS))
        # Nor may a second hop make sure of a father's record for the son who bears his middle name.
        unsure = only_a_middle_name(pairs.levels, model.spec) & (route != Route.VERDICT)
        probability[unsure] = np.minimum(probability[unsure], KINDRED / (1 + KINDRED))
        route[uneven & (route != Route.VERDICT)] = Route.ONE_OF_SEVERAL
    weights = model.weights(pairs).astype(np.float32)
    context = np.log(probability / (1 - probability)) - model.prior - weights.sum(axis=0, dtype=np.float64)
    columns = {
        "left": (keys[kept] >> 32).astype(np.int32),
        "right": (keys[kept] & 0xFFFFFFFF).astype(np.int32),
        "probability": probability,
        "route": route,
        "context": context.astype(np.float32),
    }
    for index, parts in enumerate(zip(pairs.levels, weights, pairs.shared, strict=True)):
        columns |= {f"{name}_{index}": part for name, part in zip(("level", "weight", "shared"), parts, strict=True)}
    table = pa.Table.from_arrays([to_arrow(values) for values in columns.values()], list(columns))
    return Links(table, model.spec, model.prior, len(distinct), right_rows)
