"""Making and revoking API tokens."""

import secrets
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from investigations import access
from investigations.models import Token, User
from investigations.models.digests import digest

# Lets a secret scanner, or a person, recognise a token in a file.
PREFIX = "leadline_"
# Noting every use would make each read wait for the database's writer.
USE_PRECISION = timedelta(minutes=10)


def create(user: User, name: str, *, can_write: bool = False, investigation_id: UUID | str | None = None) -> str:
    """Returns the secret, which is not kept and cannot be shown again."""
    investigation = access.membership(user, investigation_id).investigation if investigation_id else None
    secret = PREFIX + secrets.token_hex(32)
    Token.objects.create(
        user=user,
        name=name,
        digest=digest(secret),
        ending=secret[-4:],
        can_write=can_write,
        investigation=investigation,
    )
    return secret


def revoke(user: User, token_id: int) -> None:
    access.one(user.tokens.all(), "token", pk=token_id).delete()


def note_use(token: Token) -> None:
    now = timezone.now()
    if token.used_at is None or now - token.used_at > USE_PRECISION:
        Token.objects.filter(pk=token.pk).update(used_at=now)
