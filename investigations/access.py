"""The one door to an investigation: a user and its id give a checked membership, which every read and change takes."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet

from investigations.errors import Forbidden, NotFound
from investigations.models import Membership, Role, User


def membership(user: User, investigation_id: UUID | str, role: Role = Role.VIEWER) -> Membership:
    """Looked up on every request, so that a removal takes effect at once. Outsiders learn nothing, not even a name."""
    mine = user.memberships.select_related("investigation__ranking__run")
    member = one(mine, "investigation", investigation_id=investigation_id)
    require(member, role)
    return member


def require(member: Membership, role: Role) -> None:
    if not member.has(role):
        raise Forbidden(f"This needs the {role.value} role, and yours is {member.role}. Ask an editor.")


def owned[Row: Model](member: Membership, model: type[Row]) -> QuerySet[Row]:
    """The rows of a model that belong to the member's investigation. Every id from a request is resolved in here."""
    return model._default_manager.filter(investigation_id=member.investigation_id)


def one[Row: Model](rows: QuerySet[Row], noun: str, **lookup: object) -> Row:
    try:
        row = rows.filter(**lookup).first()
    except ValidationError, ValueError, OverflowError:  # Not even shaped like an id.
        row = None
    if row is None:
        raise NotFound(f"There is no such {noun}.")
    return row
