"""Signing in through the newsroom's OpenID Connect provider."""

import logging
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect import views
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_POST
from requests import RequestException

from investigations.errors import Forbidden, Invalid
from investigations.services import accounts

UNREACHABLE = "The sign-in provider cannot be reached. Try again in a moment."
UNFINISHED = "Single sign-on did not finish. Try again."

logger = logging.getLogger(__name__)


class ProviderRules(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """The verified address alone picks the account: a provider's own ids mean nothing once it is replaced."""
        sociallogin.state["process"] = "login"  # Never "connect", which would tie it to whoever is signed in.
        verified = [address.email for address in sociallogin.email_addresses if address.verified]
        try:
            if not verified:
                raise Forbidden("The provider did not vouch for your email address, so you were not signed in.")
            user = accounts.admit(
                verified[0], sociallogin.account.get_provider_account().get_user_data().get("name") or ""
            )
        except (Forbidden, Invalid) as error:
            raise ImmediateHttpResponse(_turn_back(request, str(error))) from error
        sociallogin.connect(request, user)

    def on_authentication_error(self, request: HttpRequest, provider: object, **details: Any) -> None:
        logger.warning("Single sign-on failed: %s", details.get("exception") or details.get("error"))
        unreachable = isinstance(details.get("exception"), RequestException)
        raise ImmediateHttpResponse(_turn_back(request, UNREACHABLE if unreachable else UNFINISHED))


def _turn_back(request: HttpRequest, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect("account_login")


site_routes = [
    path("account/oidc/<slug:provider_id>/", require_POST(views.login), name="openid_connect_login"),
    path("account/oidc/<slug:provider_id>/callback/", require_GET(views.callback), name="openid_connect_callback"),
]
