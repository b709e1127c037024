"""The refusals that services and selectors raise; pages and the API turn them into 400, 403 and 404."""

from django.core.exceptions import PermissionDenied
from django.http import Http404

from investigations.pipeline.schema import RecipeError
from investigations.tables import TableError
from linkage import LinkError
from scoring.errors import ScoringError


class Invalid(ValueError):
    """The request cannot be done as asked. The message names the cause and says what to do."""


class Forbidden(PermissionDenied):
    """The member's role or token is too weak."""


class NotFound(Http404):
    """No such thing in this investigation, or the user is not a member of it."""


# Errors whose text is written for users, and may be shown as it is.
EXPLAINED = (Invalid, LinkError, RecipeError, ScoringError, TableError)
