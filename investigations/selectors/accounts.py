"""Reading accounts and their tokens."""

from django.db.models import QuerySet

from investigations.errors import NotFound
from investigations.models import Token, User
from investigations.models.digests import digest


def account(email: str) -> User:
    user = User.objects.filter(email=email.strip().lower()).first()
    if user is None:
        raise NotFound(f"No account has the address {email}. An editor's invitation makes one.")
    return user


def has_account(email: str) -> bool:
    return User.objects.filter(email=email).exists()


def tokens_of(user: User) -> QuerySet[Token]:
    return user.tokens.select_related("investigation").order_by("-pk")


def token_for(secret: str) -> Token | None:
    return Token.objects.select_related("user").filter(digest=digest(secret), user__is_active=True).first()
