"""The list of one's investigations, and starting, setting up and deleting one."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods

from investigations.errors import Invalid
from investigations.models import Job, Membership, Role, User
from investigations.pages.guards import page, refuse_nul, show
from investigations.selectors.investigations import memberships
from investigations.services import investigations


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if "example" in request.POST:
        return redirect("investigation", investigations.create_example(user).investigation_id)
    if request.method == "POST":
        try:
            refuse_nul(request)
            return redirect("investigation", investigations.create(user, request.POST.get("name", "")).investigation_id)
        except Invalid as error:
            messages.error(request, str(error))
    return render(request, "home.html", {"memberships": memberships(user)})


@page(get=Role.VIEWER)
def front(request: HttpRequest, member: Membership) -> HttpResponse:
    """Go to where the work is."""
    begun = member.investigation.ranking_id or member.investigation.recipe or not member.is_reporter
    building = Job.objects.filter(investigation=member.investigation, kind="example").exists()
    return redirect(
        reverse("investigation", args=[member.investigation_id]) + ("review/" if begun or building else "files/")
    )


@page(get=Role.EDITOR, post=Role.EDITOR)
def settings(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        form = request.POST
        investigations.update(member, form.get("name", ""), form.get("guide", ""), "hide_labels" in form)
        messages.success(request, "Settings saved.")
        return redirect(request.path)
    return show(request, member, "settings.html")


@page(post=Role.EDITOR)
def delete(request: HttpRequest, member: Membership) -> HttpResponse:
    investigations.delete(member, request.POST.get("name", ""))
    messages.success(request, f"“{member.investigation}” and its files are deleted.")
    return redirect("home")


site_routes = [path("", home, name="home")]
routes = [
    path("", front, name="investigation"),
    path("settings/", settings, name="settings"),
    path("settings/delete/", delete, name="delete-investigation"),
]
