"""A user's investigations."""

from django.db.models import QuerySet

from investigations.models import Membership, User


def memberships(user: User) -> QuerySet[Membership]:
    return Membership.objects.filter(user=user).select_related("investigation__ranking__run").order_by("-pk")
