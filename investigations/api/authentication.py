"""Recognising the API's callers by their tokens."""

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from investigations.models import Token, User
from investigations.selectors.accounts import token_for
from investigations.services.tokens import note_use


class BearerToken(TokenAuthentication):
    """Sets `request.auth` to the Token. The views enforce its `can_write` and `investigation_id`."""

    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = token_for(key)
        if token is None:
            raise AuthenticationFailed("This token is unknown or was revoked. Make a new one on your account page.")
        note_use(token)
        return token.user, token


class BearerTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {
            "type": "http",
            "scheme": "bearer",
            "description": "Make a token on your account page, or with `leadline token EMAIL`.",
        }
