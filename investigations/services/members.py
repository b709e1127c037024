"""Changing roles and removing members. An investigation always keeps an editor."""

from django.db import transaction

from investigations import access
from investigations.errors import Invalid
from investigations.models import Invitation, Membership, Role, Token
from investigations.selectors.members import members
from investigations.services import activity


def locked(member: Membership, role: Role) -> Membership:
    """The membership read again under the investigation's lock, so that two editors cannot remove each other."""
    activity.lock(member)
    return access.membership(member.user, member.investigation_id, role)


@transaction.atomic
def change_role(member: Membership, member_id: int, role: Role) -> Membership:
    member = locked(member, Role.EDITOR)
    colleague = access.one(members(member), "member", pk=member_id)
    if colleague.role != role:
        _step_down(colleague)
        colleague.role = role
        colleague.save(update_fields=["role"])
        activity.record(member, "people", f"changed the role of {colleague.user.email} to {role}")
    return colleague


@transaction.atomic
def remove(member: Membership, member_id: int) -> Membership:
    """An editor removes anyone, and anyone may leave. Their labels, notes and verdicts stay."""
    leaving = member_id == member.pk
    member = locked(member, Role.VIEWER if leaving else Role.EDITOR)
    colleague = access.one(members(member), "member", pk=member_id)
    _step_down(colleague)
    activity.record(member, "people", "left the investigation" if leaving else f"removed {colleague.user.email}")
    access.owned(member, Token).filter(user=colleague.user).delete()
    colleague.delete()
    return colleague


def _step_down(colleague: Membership) -> None:
    if not colleague.is_editor:
        return
    if not members(colleague).filter(role=Role.EDITOR).exclude(pk=colleague.pk).exists():
        raise Invalid(f"{colleague.user} is the only editor. Make someone else an editor first.")
    # She has seen these links, and could come back through one under another address.
    access.owned(colleague, Invitation).filter(author=colleague.user).delete()
