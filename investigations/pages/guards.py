"""Who may open a page, and how a refusal reaches the reader."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, cast
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.utils.http import url_has_allowed_host_and_scheme

from investigations import access
from investigations.errors import EXPLAINED, Forbidden, Invalid, NotFound
from investigations.models import Membership, Role, User
from investigations.pages.navigation import navigation

View = Callable[..., HttpResponseBase]
MemberView = Callable[Concatenate[HttpRequest, Membership, ...], HttpResponseBase]

REFUSALS = {400: "That did not work", 403: "Not allowed", 404: "Not found"}


def page(get: Role | None = None, post: Role | None = None) -> Callable[[MemberView], View]:
    """A page inside an investigation, with the weakest role for each method. A method with no role is refused."""
    roles = {method: role for method, role in [("GET", get), ("HEAD", get), ("POST", post)] if role}

    def decorate(view: MemberView) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, investigation_id: UUID, **arguments: Any) -> HttpResponseBase:
            if not request.user.is_authenticated and is_background(request):
                return refuse(request, None, 403, "You are signed out. Reload the page to sign in again.")
            return admitted(request, investigation_id, **arguments)

        @login_required
        def admitted(request: HttpRequest, investigation_id: UUID, **arguments: Any) -> HttpResponseBase:
            member = None
            try:
                member = access.membership(cast(User, request.user), investigation_id)
                if request.method not in roles:
                    return HttpResponseNotAllowed(roles)
                access.require(member, roles[request.method])
                refuse_nul(request)
                response = view(request, member, **arguments)
            except (NotFound, Forbidden, *EXPLAINED) as error:
                status = 404 if isinstance(error, NotFound) else 403 if isinstance(error, Forbidden) else 400
                response = refuse(request, member, status, str(error))
            add_never_cache_headers(response)
            return response

        guarded.roles = roles  # type: ignore[attr-defined]
        return guarded

    return decorate


def show(request: HttpRequest, member: Membership, template: str, status: int = 200, **context: object) -> HttpResponse:
    return render(
        request, template, {"member": member, "navigation": navigation(request, member), **context}, status=status
    )


def back(request: HttpRequest, member: Membership) -> HttpResponse:
    """Return to the page that the form was on."""
    return redirect(
        local_url(request, request.headers.get("Referer")) or reverse("investigation", args=[member.investigation_id])
    )


def whole_number(text: object, what: str) -> int:
    if not (isinstance(text, str) and text.isdecimal() and len(text) < 19):
        raise Invalid(f"{what} must be a whole number, not “{text}”.")
    return int(text)


def local_url(request: HttpRequest, url: str | None) -> str | None:
    return url if url_has_allowed_host_and_scheme(url, {request.get_host()}) else None


def is_background(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def refuse_nul(request: HttpRequest) -> None:
    """PostgreSQL cannot hold a NUL, and nobody types one."""
    values = (value for form in (request.GET, request.POST) for _, values in form.lists() for value in values)
    if "\0" in request.path or any("\0" in value for value in values):
        raise Invalid("The request holds a NUL character.")


def refuse(request: HttpRequest, member: Membership | None, status: int, reason: str) -> HttpResponse:
    if is_background(request):
        return HttpResponse(reason, content_type="text/plain; charset=utf-8", status=status)
    if member is None:
        return render(request, "404.html", status=404)
    if status == 400 and request.method == "POST":
        messages.error(request, reason)
        return back(request, member)
    return show(request, member, "refusal.html", status, heading=REFUSALS[status], reason=reason)
