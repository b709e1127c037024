"""Reading who belongs to an investigation, and who has been asked to."""

from django.db.models import QuerySet
from django.utils import timezone

from investigations import access
from investigations.errors import NotFound
from investigations.models import Invitation, Membership, Role
from investigations.models.digests import digest


def members(member: Membership) -> QuerySet[Membership]:
    return access.owned(member, Membership).select_related("user").order_by("pk")


def invitations(member: Membership) -> QuerySet[Invitation]:
    access.require(member, Role.EDITOR)
    return access.owned(member, Invitation).select_related("author").order_by("pk")


def invitation_for(secret: str) -> Invitation:
    invitation = _unexpired().select_related("investigation", "author").filter(digest=digest(secret)).first()
    if invitation is None:
        raise NotFound("This invitation was used, was withdrawn or has expired. Ask the editor for a new link.")
    return invitation


def is_invited(email: str) -> bool:
    return _unexpired().filter(email=email).exists()


def _unexpired() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())
