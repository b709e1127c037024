"""The verdicts that stand."""

from dataclasses import dataclass

from investigations import access
from investigations.models import Membership, Verdict
from investigations.pipeline import KeyedVerdict

Pair = tuple[str, str, str]


@dataclass(frozen=True)
class Verdicts:
    """The latest word on each (dataset, left key, right key), out of `count` that were ever given."""

    standing: dict[Pair, Verdict]
    count: int
    given: list[Verdict]

    @property
    def keyed(self) -> list[KeyedVerdict]:
        return [KeyedVerdict(*pair, bool(verdict.same)) for pair, verdict in self.standing.items()]


def verdicts(member: Membership, primary: str, count: int | None = None) -> Verdicts:
    """Those on the rows of one primary dataset; with `count`, as they stood when a run was made."""
    given = list(access.owned(member, Verdict).select_related("author").order_by("pk")[:count])
    latest = {(one.dataset, one.left_key, one.right_key): one for one in given if one.primary == primary}
    return Verdicts({pair: one for pair, one in latest.items() if one.same is not None}, len(given), given)
