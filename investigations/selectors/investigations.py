"""A user's investigations, and who works in one."""

from django.db.models import QuerySet

from investigations import access
from investigations.models import Membership, User


def memberships(user: User) -> QuerySet[Membership]:
    return Membership.objects.filter(user=user).select_related("investigation__ranking__run").order_by("-pk")


def colleagues(member: Membership) -> list[User]:
    """Those who can take a lead."""
    team = access.owned(member, Membership).select_related("user").order_by("pk")
    return [other.user for other in team if other.is_reporter]
