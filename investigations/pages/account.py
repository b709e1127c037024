"""One's own account: name, password, second factor and API tokens."""

from typing import cast

from allauth.mfa.utils import is_mfa_enabled
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from investigations.models import User
from investigations.selectors.accounts import tokens_of
from investigations.selectors.investigations import memberships
from investigations.services import accounts, tokens

# A new secret waits in the session for one redirect, so that reloading the page does not make another.
NEW_TOKEN = "new_token"


class NameForm(forms.Form):
    name = forms.CharField(max_length=accounts.LONGEST_NAME)


class TokenForm(forms.Form):
    name = forms.CharField(
        label="What is it for?", max_length=100, widget=forms.TextInput({"placeholder": "My notebook"})
    )
    investigation_id = forms.ChoiceField(label="Works in", required=False)
    can_write = forms.BooleanField(label="Let it make changes too, as far as my role allows", required=False)

    def __init__(self, user: User, data: QueryDict | None = None) -> None:
        super().__init__(data, prefix="token")
        mine = [(str(member.investigation_id), member.investigation.name) for member in memberships(user)]
        cast(forms.ChoiceField, self.fields["investigation_id"]).choices = [("", "All my investigations"), *mine]


@login_required
@require_safe
def account(request: HttpRequest) -> HttpResponse:
    return _show(request, TokenForm(cast(User, request.user)))


@login_required
@require_POST
def rename(request: HttpRequest) -> HttpResponse:
    form = NameForm(request.POST)
    if form.is_valid():
        accounts.rename(cast(User, request.user), form.cleaned_data["name"])
        messages.success(request, "Your name is saved.")
    else:
        messages.error(request, f"Give a name of at most {accounts.LONGEST_NAME} characters.")
    return redirect("account")


@login_required
@require_POST
def create_token(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = TokenForm(user, request.POST)
    if not form.is_valid():
        return _show(request, form)
    request.session[NEW_TOKEN] = tokens.create(user, **form.cleaned_data)
    return redirect(reverse("account") + "#tokens")


@login_required
@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    tokens.revoke(cast(User, request.user), token_id)
    messages.success(request, "The token is revoked.")
    return redirect("account")


@never_cache
def _show(request: HttpRequest, form: TokenForm) -> HttpResponse:
    user = cast(User, request.user)
    context = {
        "form": form,
        "tokens": tokens_of(user),
        "secret": request.session.pop(NEW_TOKEN, None),
        "has_second_factor": is_mfa_enabled(user),
    }
    return render(request, "people/account.html", context)


site_routes = [
    path("account/", account, name="account"),
    path("account/name/", rename, name="rename-account"),
    path("account/tokens/", create_token, name="create-token"),
    path("account/tokens/<int:token_id>/revoke/", revoke_token, name="revoke-token"),
]
