"""Signing in and out, password resets and the second factor: the parts of django-allauth that we use, and our rules."""

import logging
from typing import Any
from urllib.parse import urlsplit

from allauth.account import views
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import ResetPasswordKeyForm
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import include, path, re_path, reverse
from django.views.generic import RedirectView

from investigations.models import User
from investigations.pages.joining import PASSWORD_ADVICE
from investigations.services import accounts

logger = logging.getLogger(__name__)


class PasswordRules(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "That address and password do not match.",
        "too_many_login_attempts": "Too many wrong attempts. Try again in five minutes.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def get_reset_password_from_key_url(self, key: str) -> str:
        """At the site's own address, whatever host the request named."""
        url: str = super().get_reset_password_from_key_url(key)
        return settings.SITE_URL + urlsplit(url).path if settings.SITE_URL else url

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        # A password would let her in after the provider has shut her out.
        if not user.has_usable_password() and SocialAccount.objects.filter(user=user).exists():
            return
        try:
            super().send_password_reset_mail(user, email, context)
        except OSError as error:
            # Not shown on the page: only addresses that have an account get this far.
            logger.error("A password reset could not be mailed: %s", error)


class NewPasswordForm(ResetPasswordKeyForm):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        """Worded as when an account is made."""
        super().__init__(*arguments, **options)
        for name, label in (("password1", "New password"), ("password2", "The same again")):
            self.fields[name].label = label
            self.fields[name].widget.attrs.pop("placeholder", None)
        self.fields["password1"].help_text = PASSWORD_ADVICE

    def save(self) -> None:
        accounts.reclaim(self.user, self.cleaned_data["password1"])


def forgotten_password(request: HttpRequest) -> HttpResponse:
    if not settings.SENDS_MAIL:
        return render(request, "people/no_mail.html")
    response: HttpResponse = views.password_reset(request)
    return response


def _to(name: str) -> Any:
    return RedirectView.as_view(pattern_name=name)


# Listed one by one, as allauth's own list also has sign-up and changing one's address.
site_routes = [
    path("account/sign-in/", views.login, name="account_login"),
    path("account/sign-out/", views.logout, name="account_logout"),
    path("account/inactive/", views.account_inactive, name="account_inactive"),
    path("account/confirm/", views.reauthenticate, name="account_reauthenticate"),
    path(
        "account/password/",
        views.PasswordChangeView.as_view(extra_context={"password_advice": PASSWORD_ADVICE}),
        name="account_change_password",
    ),
    path("account/password/none/", _to("account"), name="account_set_password"),
    path("account/password/forgotten/", forgotten_password, name="account_reset_password"),
    path("account/password/mailed/", views.password_reset_done, name="account_reset_password_done"),
    re_path(
        r"^account/password/new/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>[-\w]+)/$",
        views.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("account/second-factor/", include("allauth.mfa.urls")),
]
