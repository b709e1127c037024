"""Writing the activity log."""

from collections.abc import Sequence

from investigations import access
from investigations.models import Activity, Investigation, LeadSnapshot, Membership


def record(member: Membership, kind: str, text: str, snapshots: Sequence[LeadSnapshot | None] = (None,)) -> None:
    """Add an entry, or one for each lead. Call it inside the transaction of the change."""
    Activity.objects.bulk_create(
        Activity(investigation=member.investigation, author=member.user, kind=kind, text=text, snapshot=snapshot)
        for snapshot in snapshots
    )


def lock(member: Membership) -> Investigation:
    """The investigation as it is now, held until the transaction ends, for changes that read before they write."""
    return access.one(Investigation.objects.select_for_update(no_key=True), "investigation", pk=member.investigation_id)
