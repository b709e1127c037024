"""The only two ways to get an account: the first-account link, and an invitation."""

from collections.abc import Callable
from functools import wraps

from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from investigations.errors import Forbidden, Invalid, NotFound
from investigations.models import User
from investigations.selectors.accounts import has_account
from investigations.selectors.members import invitation_for
from investigations.services import accounts, invitations

LinkView = Callable[[HttpRequest, str], HttpResponse]

PASSWORD_ADVICE = f"At least {settings.MIN_PASSWORD_LENGTH} characters. A few unrelated words work well."


class AccountForm(forms.Form):
    name = forms.CharField(
        label="Your name",
        max_length=accounts.LONGEST_NAME,
        widget=forms.TextInput({"autocomplete": "name", "autofocus": True}),
    )
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "username"}))
    password = forms.CharField(
        strip=False,
        help_text=PASSWORD_ADVICE,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def __init__(self, data: QueryDict | None, invited: str = "") -> None:
        super().__init__(data, initial={"email": invited})
        self.fields["email"].disabled = bool(invited)

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        validate_password(password, User(email=self.cleaned_data.get("email", "")))
        return password


def secret_link(view: LinkView) -> LinkView:
    """A page that anyone with its address may open."""

    @sensitive_post_parameters("password")
    @never_cache
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def guarded(request: HttpRequest, secret: str) -> HttpResponse:
        try:
            return view(request, secret)
        except (NotFound, Forbidden, Invalid) as error:
            status = 404 if isinstance(error, NotFound) else 403 if isinstance(error, Forbidden) else 400
            return render(request, "people/dead_link.html", {"reason": str(error)}, status=status)

    return guarded


@secret_link
def first_account(request: HttpRequest, secret: str) -> HttpResponse:
    accounts.check_first_account_link(secret)
    form = AccountForm(request.POST or None)
    if form.is_valid():
        login(request, accounts.create_first_account(secret, **form.cleaned_data))
        return redirect("home")
    return render(request, "people/first_account.html", {"form": form})


@secret_link
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    offer = invitation_for(secret)
    form = None
    if isinstance(request.user, User):
        if request.method == "POST":
            return redirect("investigation", invitations.accept(secret, request.user).investigation_id)
    elif not has_account(offer.email):
        form = AccountForm(request.POST or None, invited=offer.email)
        if form.is_valid():
            member = invitations.accept_as_newcomer(secret, form.cleaned_data["name"], form.cleaned_data["password"])
            login(request, member.user)
            return redirect("investigation", member.investigation_id)
    return render(request, "people/invitation.html", {"invitation": offer, "form": form})


site_routes = [
    path("start/<slug:secret>/", first_account, name="first-account"),
    path("join/<slug:secret>/", invitation, name="invitation"),
]
