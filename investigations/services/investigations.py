"""Starting, setting up and deleting an investigation."""

from functools import partial

from django.db import transaction

from investigations import access, files
from investigations.errors import Invalid
from investigations.models import Investigation, Job, Membership, Role, User
from investigations.selectors import stored
from investigations.services import activity, jobs

LONGEST_NAME, LONGEST_GUIDE = 200, 5000
EXAMPLE_NAME = "Example: homestead exemptions on rentals"
EXAMPLE_GUIDE = (
    "0: nothing wrong, such as a room let in the owner's own home.\n"
    "5: worth a records request.\n"
    "10: claims a homestead exemption on a house that is rented out whole, or on several homes."
)


@transaction.atomic
def create(user: User, name: str, guide: str = "") -> Membership:
    investigation = Investigation.objects.create(name=_checked_name(name), guide=guide)
    member = Membership.objects.create(investigation=investigation, user=user, role=Role.EDITOR)
    activity.record(member, "investigation", "started the investigation")
    return member


@transaction.atomic
def create_example(user: User) -> Membership:
    member = create(user, EXAMPLE_NAME, EXAMPLE_GUIDE)
    jobs.start(member, "example")
    return member


@transaction.atomic
def update(
    member: Membership, name: str | None = None, guide: str | None = None, hide_labels: bool | None = None
) -> Investigation:
    access.require(member, Role.EDITOR)
    investigation = activity.lock(member)
    if name is not None and name != investigation.name:
        investigation.name = _checked_name(name)
        activity.record(member, "investigation", f"renamed the investigation to “{investigation.name}”")
    if guide is not None and guide != investigation.guide:
        if len(guide) > LONGEST_GUIDE:
            raise Invalid(f"The guide may have at most {LONGEST_GUIDE:,} characters.")
        investigation.guide = guide
        activity.record(member, "investigation", "changed the guide to labels")
    if hide_labels is not None and hide_labels != investigation.hide_labels:
        investigation.hide_labels = hide_labels
        activity.record(member, "investigation", f"{'hid' if hide_labels else 'showed'} colleagues' labels")
    investigation.save(update_fields=["name", "guide", "hide_labels"])
    return investigation


@transaction.atomic
def delete(member: Membership, name: str) -> None:
    access.require(member, Role.EDITOR)
    investigation = activity.lock(member)
    if name.strip() != investigation.name:
        raise Invalid("Nothing was deleted: type the investigation's name exactly.")
    # First, so that no worker adds a row between the deletion of one table's rows and the next's.
    access.owned(member, Job).update(state=Job.State.CANCELLED)
    transaction.on_commit(partial(files.delete_investigation, investigation.id))
    transaction.on_commit(stored.close_deleted)
    investigation.delete()


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise Invalid(f"Give the investigation a name of at most {LONGEST_NAME} characters.")
    return name
