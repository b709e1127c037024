"""The hashes against datasketch and geometry, and the forest against brute force."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from datasketch import MinHash
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from linkage import link
from linkage.arrays import pair_keys, strings
from linkage.compiled import kernel
from linkage.forest import LEFT_CROWD, NO_HASH, Index, Tree
from linkage.frequencies import count_words, word_shares
from linkage.model import Model
from linkage.plan import plan_search
from linkage.records import Records
from linkage.search import Search
from linkage.signatures import hyperplanes, minhash, shingles
from linkage.spelling import length, one_edit
from linkage.text import split


@pytest.mark.parametrize("seed", [0, 1, 12345])
def test_signatures_equal_datasketch(county, seed):
    names = Records.read(county.permits.slice(0, 50), county.spec, "left").fields[0]
    names.keys[7] = 0
    values, starts = shingles(names, -1)
    ours = np.empty((32, 50), np.uint32)
    minhash(values, starts, seed, ours)
    for row in range(50):
        theirs = MinHash(32, seed=seed, hashfunc=int)
        theirs.update_batch(values[starts[row] : starts[row + 1]].tolist())
        assert ours[:, row].tolist() == theirs.hashvalues.tolist()


def test_hyperplanes_part_two_sets_as_often_as_their_angle_says():
    values = np.concatenate([np.arange(40), np.arange(20, 60)]).astype(np.uint32)
    sides = np.empty((4000, 2), np.uint32)
    hyperplanes(values, np.array([0, 40, 80]), 0, 1, sides)
    assert np.mean(sides[:, 0] != sides[:, 1]) == pytest.approx(np.arccos(20 / 40) / np.pi, abs=0.03)


@pytest.mark.parametrize("skip", [0, 1])
def test_a_tree_gives_the_pairs_that_comparing_all_prefixes_gives(skip):
    random = np.random.default_rng(skip)
    left, right = (random.geometric(0.35, (3, rows)).astype(np.uint32) for rows in (300, 2500))
    left[0, :9] = right[0, :9] = NO_HASH
    tree, neighbours = Tree((0, 1, 2), (0, 1, 2), skip, widest=15), 5
    index = Index.build(tree, left)
    reached = index.descend(tree, right)
    counts = index.count(np.array_split(reached[:, 1], 3))
    chosen = index.choose(tree, counts, neighbours)
    found = index.pairs(chosen, reached, counts[chosen].sum())
    assert len(found) == counts[chosen].sum()

    expected = []
    for row in range(9, 300):
        for depth in range(skip + 1, 4):
            ours, theirs = ((side[:depth] == left[:depth, [row]]).all(axis=0) for side in (left, right))
            limit = tree.widest if depth == 3 else neighbours
            if theirs.sum() <= limit and ours.sum() <= LEFT_CROWD * limit:
                expected += [(row, other) for other in np.flatnonzero(theirs).tolist()]
                break
    assert len(expected) > 300
    assert Counter((pair & 0xFFFFFFFF, pair >> 32) for pair in found.tolist()) == Counter(expected)


@pytest.mark.parametrize("rows", [0, 10**6], ids=["as for small files", "as for large files"])
def test_the_forest_holds_the_pairs_that_comparing_everything_finds_likely(county, rows):
    spec = county.spec
    left, right = Records.read(county.permits, spec, "left"), Records.read(county.utilities, spec, "right")
    search = Search.build(plan_search(spec, 0, rows), left, 1)
    survey = search.survey(right)
    choice = search.choose([survey])
    found = pair_keys(*search.candidates(choice, survey))

    shares = word_shares(count_words(left, spec), count_words(right, spec), household=True)
    everything = np.indices((60, len(right))).reshape(2, -1)
    pairs = search.compare(search.comparer(choice, shares, len(right)), right, *everything)
    likely = pair_keys(pairs.left, pairs.right)[Model.default(spec, len(right)).likelihoods(pairs) > 1]
    assert len(likely) > 80
    assert np.isin(likely, found).mean() >= 0.98
    assert len(found) < 0.01 * len(left) * len(right)


def test_hyperplanes_find_nearly_the_same_links(county, likely):
    spec = replace(county.spec, family="hyperplanes", hash_size=24, indexes=16)
    theirs, ours = set(likely(county.links)), set(likely(link(county.permits, county.utilities, spec)))
    assert len(ours & theirs) > 0.95 * len(ours | theirs)


@kernel
def slipped(words):
    return one_edit(words[0, 0], length(words[0, 1]), words[1, 0], length(words[1, 1]))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text("ABC", min_size=1, max_size=9), st.integers(0, 9), st.integers(0, 2), st.text("ABC", max_size=2))
def test_one_edit_is_an_edit_distance_of_one(word, at, dropped, added):
    other = word[:at] + added + word[at + dropped :]
    if other and other != word and len(other) <= 10:
        assert slipped(split(strings([word, other]))[0]) == (OSA.distance(word, other) == 1)
