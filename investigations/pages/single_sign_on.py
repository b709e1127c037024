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
        raise ImmediateHttpResponse(_turn_back(request, "Single sign-on did not finish. Try again."))


@require_POST
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _with_provider(views.login, request, provider_id)


@require_GET
def finish(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _with_provider(views.callback, request, provider_id)


def _with_provider(view: Any, request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = view(request, provider_id)
    except RequestException as error:
        logger.warning("Single sign-on failed: %s", error)
        return _turn_back(request, UNREACHABLE)
    return response


def _turn_back(request: HttpRequest, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect("account_login")


site_routes = [
    path("account/oidc/<slug:provider_id>/", start, name="openid_connect_login"),
    path("account/oidc/<slug:provider_id>/callback/", finish, name="openid_connect_callback"),
]
