"""Grouping stored links and verdicts into parties."""

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from linkage import Field, Links, LinkSpec, Verdict, group
from linkage.arrays import components


def links(*pairs, routes=None):
    left, right, probability = zip(*pairs, strict=True)
    table = pa.table({"left": left, "right": right, "probability": probability, "route": routes or [0] * len(pairs)})
    return Links(table, LinkSpec((Field("name", ("name",), ("name",)),)), 0.0, 1000, 1000)


def members(groups, name="roll"):
    found = groups.members[name]
    return list(zip(found.party.tolist(), found.row.tolist(), found.pair.tolist(), strict=True))


def test_rows_that_surely_share_a_record_are_one_party_and_pool_their_links():
    groups = group(3, {"roll": links((0, 5, 0.99), (2, 5, 0.95), (2, 6, 0.6), (2, 7, 0.3))})
    assert groups.party.tolist() == [0, 1, 0]
    assert members(groups) == [(0, 5, 0), (0, 6, 2)]


def test_one_weak_link_never_chains_two_parties():
    groups = group(3, {"roll": links((0, 5, 0.99), (1, 5, 0.7))}, links((1, 2, 0.8)))
    assert groups.party.tolist() == [0, 1, 2]


def test_the_same_row_number_in_two_datasets_is_two_records():
    assert len(group(2, {"roll": links((0, 5, 0.99)), "bills": links((1, 5, 0.99))})) == 2


def test_the_cut_off_applies_without_linking_again():
    stored = {"roll": links((0, 5, 0.3), (0, 6, 0.92), (1, 6, 0.99))}
    assert members(group(2, stored, cut_offs={"roll": 0.2})) == [(0, 5, 0), (0, 6, 2)]
    assert members(group(2, stored, cut_offs={"roll": 0.95})) == [(1, 6, 2)]


def test_a_long_chain_of_look_alikes_is_not_one_party_but_a_large_landlord_is():
    assert len(group(300, {}, links(*((row, row + 1, 0.93) for row in range(299))))) == 300
    assert len(group(300, {}, links(*((0, row, 0.999) for row in range(1, 300))))) == 1


def test_different_takes_a_record_from_the_whole_party():
    stored = {"roll": links((0, 5, 0.99), (1, 5, 0.999))}
    groups = group(2, stored, links((0, 1, 0.95)), {"roll": [Verdict(0, 5, False)]})
    assert groups.party.tolist() == [0, 0]
    assert members(groups) == []


def test_different_splits_rows_that_only_the_record_held_together():
    groups = group(2, {"roll": links((0, 5, 0.99), (1, 5, 0.99))}, verdicts={"roll": [Verdict(0, 5, False)]})
    assert members(groups) == [(1, 5, 1)]


@pytest.mark.parametrize("verdict", [Verdict(0, 2, False), Verdict(2, 0, False)])
def test_different_between_primary_rows_splits_them_along_every_path(verdict):
    repeats = links((0, 1, 0.99), (0, 2, 0.999), (1, 2, 0.95))
    groups = group(3, {"roll": links((0, 5, 0.92), (2, 5, 0.999))}, repeats, {None: [verdict]})
    assert groups.party.tolist() == [0, 0, 1]
    assert members(groups) == [(1, 5, 1)], "a record cannot stay with both sides of a split"


def test_same_links_what_the_model_never_proposed():
    verdicts = {"roll": [Verdict(1, 9, True), Verdict(0, 5, True)], None: [Verdict(2, 1, True)]}
    groups = group(4, {"roll": links((0, 5, 0.02), (3, 9, 0.6))}, verdicts=verdicts)
    assert groups.party.tolist() == [0, 1, 1, 2]
    assert members(groups) == [(0, 5, 0), (1, 9, -1)]
    assert groups.members["roll"].probability.tolist() == [1, 1]


def test_the_later_verdict_holds():
    assert len(group(2, {}, verdicts={None: [Verdict(0, 1, False), Verdict(1, 0, True)]})) == 1


def test_a_member_shows_a_direct_pair_with_the_partys_best_probability():
    groups = group(2, {"roll": links((0, 5, 0.999), (1, 5, 0.95), routes=[1, 0])})
    assert members(groups) == [(0, 5, 1)]
    assert groups.members["roll"].probability.tolist() == [0.999]


@pytest.mark.parametrize("seed", range(5))
def test_components_agree_with_scipy(seed):
    first, second = np.random.default_rng(seed).integers(0, 500, (2, 200 + 50 * seed))
    _, expected = connected_components(coo_array((np.ones(len(first)), (first, second)), (500, 500)), directed=False)
    assert np.unique(components(500, first, second), return_inverse=True)[1].tolist() == expected.tolist()


@pytest.mark.parametrize("seed", range(10))
def test_no_party_ever_holds_two_things_that_were_called_different(seed):
    random = np.random.default_rng(seed)
    pairs = sorted({tuple(pair) for pair in random.integers(0, 30, (70, 2)).tolist()})
    stored = links(*((*pair, random.uniform(0.8, 1)) for pair in pairs))
    rows = [Verdict(*random.choice(30, 2, replace=False).tolist(), False) for _ in range(6)]
    records = [Verdict(*pair, False) for pair in pairs[::9]]
    groups = group(30, {"roll": stored}, verdicts={None: rows, "roll": records})
    held = {(party, row) for party, row, _ in members(groups)}
    assert all(groups.party[each.left] != groups.party[each.right] for each in rows)
    assert all((groups.party[each.left], each.right) not in held for each in records)
