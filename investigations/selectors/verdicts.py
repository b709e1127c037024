"""The verdicts that stand."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from django.db.models import Q, QuerySet

from investigations import access
from investigations.models import Membership, Verdict
from investigations.pipeline import KeyedVerdict, StoredRun

# One party may have more rows than a query can name.
MOST_KEYS = 400

Pair = tuple[str, str, str]


@dataclass(frozen=True)
class Verdicts:
    """The latest word on each (dataset, left key, right key), out of `count` that were ever given."""

    standing: dict[Pair, Verdict]
    count: int
    given: list[Verdict]

    @property
    def keyed(self) -> list[KeyedVerdict]:
        return [keyed(verdict) for verdict in self.standing.values()]

    def within(self, run: StoredRun) -> Verdicts:
        """Without those whose rows, in this run's files, are gone or have passed to somebody else."""
        placed = {pair: one for pair, one in self.standing.items() if keyed(one) not in run.lost_verdicts}
        return replace(self, standing=placed)

    def lost_in(self, run: StoredRun) -> list[Verdict]:
        """Those that `within` leaves out."""
        return [one for one in self.standing.values() if keyed(one) in run.lost_verdicts]


def keyed(one: Verdict) -> KeyedVerdict:
    return KeyedVerdict(one.dataset, one.left_key, one.right_key, bool(one.same), one.left_name, one.right_name)


def verdicts(member: Membership, primary: str, count: int | None = None) -> Verdicts:
    """Those on the rows of one primary dataset; with `count`, as they stood when a run was made."""
    return _played(list(_in_order(member)[:count]), primary)


def verdicts_on(member: Membership, run: StoredRun, keys: Collection[str]) -> Verdicts:
    """At least those that stand on some primary rows of a run."""
    primary = run.recipe.primary
    about = Q(left_key__in=keys) | Q(dataset=primary, right_key__in=keys) if len(keys) <= MOST_KEYS else Q()
    return _played(list(_in_order(member).filter(about)), primary)


def keys_judged_after(member: Membership, primary: str, count: int) -> list[str]:
    """The primary rows in the verdicts that a run has not seen."""
    unseen = _in_order(member).values_list("primary", "dataset", "left_key", "right_key")[count:]
    pairs = [(left, right if dataset == primary else left) for own, dataset, left, right in unseen if own == primary]
    return [key for pair in pairs for key in pair]


def pairs_changed_after(member: Membership, count: int) -> int:
    """On how many pairs the latest word is not the one that a run saw."""
    given = list(_in_order(member).values_list("primary", "dataset", "left_key", "right_key", "same"))
    seen, latest = ({row[:-1]: row[-1] for row in rows} for rows in (given[:count], given[count:]))
    return sum(same != seen.get(pair) for pair, same in latest.items())


def _in_order(member: Membership) -> QuerySet[Verdict]:
    return access.owned(member, Verdict).select_related("author").order_by("pk")


def _played(given: list[Verdict], primary: str) -> Verdicts:
    latest = {(one.dataset, one.left_key, one.right_key): one for one in given if one.primary == primary}
    return Verdicts({pair: one for pair, one in latest.items() if one.same is not None}, len(given), given)
