"""Chooses, among the spellings that a list has of a lead's name or address, the one to show."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from investigations.pipeline.scope import Rows, Scope
from investigations.pipeline.text import words
from scoring.measures.categories import Flags, Numbers, Positions, encode
from scoring.measures.summaries import commonest, count, distinct_count, summarise

# Added for each word, so that where the rows are evenly split the fuller spelling wins. Exact in binary.
FULLER = 2**-10


def caption(scope: Scope, columns: Sequence[str]) -> pa.Array:
    """These primary columns side by side, in the spelling that a lead's rows most agree on; null if they are blank.

    Linked rows have a vote but are never shown, so that a wrong match cannot put another party's name on a lead.
    """
    if not columns:
        return pa.nulls(scope.size, pa.string())
    rows = scope.rows(scope.recipe.primary)
    texts, leads = _joined(rows, columns), rows.leads
    if len(leads) > scope.size and (disputed := distinct_count(texts, leads, scope.size) > 1).any():
        agreement = np.zeros(len(leads))
        voters = [(texts.filter(disputed[leads]), leads[disputed[leads]]), *_linked(scope, columns, disputed)]
        agreement[disputed[leads]] = _agreement(voters, scope.size)[: len(voters[0][1])]
        spellings, texts = texts, _best(texts, agreement, leads, scope.size)
        # Two rows and no more cannot outvote each other, but a slip of the finger is rare in the whole list.
        if (tied := distinct_count(texts, leads, scope.size) > 1).any():
            texts = _best(texts, _familiarity(spellings, tied[leads]), leads, scope.size)
    return commonest(texts, leads, scope.size)


def _joined(rows: Rows, columns: Sequence[str]) -> pa.Array:
    joined = pc.binary_join_element_wise(*map(rows.text, columns), "", " ", null_handling="skip")
    joined = pc.utf8_rtrim_whitespace(joined)
    return pc.if_else(pc.equal(joined, ""), None, joined)


def _linked(scope: Scope, columns: Sequence[str], wanted: Flags) -> list[tuple[pa.Array, Positions]]:
    """What the wanted leads' rows in other datasets have in the fields that were matched to these columns."""
    found = []
    for link in scope.recipe.links:
        for field in link.fields:
            if link.dataset != scope.recipe.primary and field.left == tuple(columns):
                rows = scope.rows(link.dataset)
                some = Rows(rows.dataset, rows.table, rows.leads[wanted[rows.leads]], rows.rows[wanted[rows.leads]])
                found.append((_joined(some, field.right), some.leads))
    return found


def _agreement(voters: Sequence[tuple[pa.Array, Positions]], size: int) -> Numbers:
    """For each text, over its words: how many of its lead's texts have the word, less how many lack it."""
    texts, leads = pa.concat_arrays([each for each, _ in voters]), np.concatenate([each for _, each in voters])
    text, word = _words_of(texts)
    _, of_lead, having = np.unique(leads[text] << 32 | word, return_inverse=True, return_counts=True)
    voting = count(leads[np.asarray(texts.is_valid())], size)
    return np.bincount(text, 2 * having[of_lead] - voting[leads[text]] + FULLER, len(texts)).astype(np.float64)


def _familiarity(texts: pa.Array, wanted: Flags) -> Numbers:
    """For each wanted text, how many of all the texts have its rarest word."""
    text, word = _words_of(texts)
    asked = wanted[text]
    uses = np.bincount(word)[word[asked]].astype(np.float64)
    return np.nan_to_num(summarise("minimum", uses, text[asked], len(texts)))


def _words_of(texts: pa.Array) -> tuple[Positions, Positions]:
    """Each pair of a text's place and a word's number, once."""
    split = words(texts)
    pairs = np.sort(np.asarray(pc.list_parent_indices(split), np.int64) << 32 | encode(split.flatten())[0])
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]  # np.unique would hash them, which takes ten times as long.
    return pairs >> 32, pairs & 0xFFFFFFFF


def _best(texts: pa.Array, merit: Numbers, leads: Positions, size: int) -> pa.Array:
    """The texts, with null for each that another of its lead's outdoes."""
    merit = np.where(np.asarray(texts.is_valid()), merit, np.nan)
    return pc.if_else(merit == summarise("maximum", merit, leads, size)[leads], texts, None)
