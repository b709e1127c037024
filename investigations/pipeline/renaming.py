"""Tells a name that a newer file spells another way from one that has passed to somebody else.

It leans towards somebody else: work that is not carried over is listed, but work on the wrong party is a wrong result.
"""

import re
from difflib import SequenceMatcher

import pyarrow as pa

from investigations.pipeline.text import words
from linkage.lexicon import given_names, nickname_pairs, word_list

DOTTED = re.compile(r"(?<=\b\w)\.(?=\w\b)")  # The dots inside L.L.C.
CARE_OF = re.compile(r"(?<=\S)\W+(C/O|ATTN)\b.*|\s%.*", re.IGNORECASE | re.DOTALL)
PARTNERS = re.compile(r"[&+;]|\b(?:AND|OR|ET ?UX|ET ?VIR)\b", re.IGNORECASE)
SHORTEST_CUT = 4
ALIKE = 0.83  # One slip in six letters.


def name_words(name: str) -> set[str]:
    """The words that say which party is meant."""
    found = set(words(pa.array([DOTTED.sub("", name)]))[0].as_py()) - {""}
    idle = {*word_list("company_forms"), *word_list("name_fillers"), *word_list("name_joiners")}
    return found - idle or found


def keeps_name(old: str, new: str) -> bool:
    """Whether whoever `old` names is still named in `new`. A partner may have been added, but none may have gone."""
    if old in ("", new):
        return True
    old, new = (CARE_OF.sub("", name) for name in (old, new))
    if not _keeps_words(old, new):
        return False
    if _standard(old) == _standard(new) and not (PARTNERS.search(old) and PARTNERS.search(new)):
        return True
    return all(any(_keeps_words(part, person) for person in _persons(new)) for part in _parts(old))


def _parts(name: str) -> list[str]:
    return [part for part in PARTNERS.split(name) if name_words(part)]


def _persons(name: str) -> list[str]:
    """Each partner. One who has only a first name is tried with either end of the whole name for a surname."""
    ends = name.split()[:1] + name.split()[-1:]
    parts = _parts(name)
    bare = [part for part in parts if sum(not _is_initial(word) for word in name_words(part)) < 2]
    return parts + [f"{part} {end}" for part in bare for end in ends]


def _keeps_words(old: str, new: str) -> bool:
    before, after = _standard(old), _standard(new)
    generations = set(word_list("generations").values())
    if before & generations != after & generations:
        return False
    gone, added = before - after, after - before
    trades = added & word_list("company_words").keys()
    if any(not any(_respelled(word, trade) for word in gone) for trade in trades):
        return False
    return bool(after) and all(
        any(_respelled(word, other) for other in added) or (_is_initial(word) and not added) for word in gone
    )


def _standard(name: str) -> set[str]:
    spellings = word_list("company_words") | word_list("generations")
    return {spellings.get(word, word) for word in name_words(name)}


def _is_initial(word: str) -> bool:
    return len(word) == 1 and word.isalpha()


def _respelled(old: str, new: str) -> bool:
    if not (old + new).isalpha():
        return False
    if _is_initial(old):
        return new.startswith(old)
    if (old, new) in nickname_pairs() or (new, old) in nickname_pairs():
        return True
    if {old, new} <= given_names() or old[0] != new[0]:  # FRANCIS is no slip for FRANCES, nor DARREN for WARREN.
        return False
    short, long = sorted((old, new), key=len)
    return (len(short) >= SHORTEST_CUT and long.startswith(short)) or SequenceMatcher(None, old, new).ratio() >= ALIKE
