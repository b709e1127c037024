"""An investigation's members and invitations."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from investigations.errors import Invalid
from investigations.models import Membership, Role
from investigations.pages.guards import page, show
from investigations.selectors import members as people
from investigations.services import invitations, members

ROLES = {
    Role.VIEWER: "Reads leads, scores, models and the team's mean labels.",
    Role.REPORTER: "Also uploads, matches, labels, takes notes, retrains and exports.",
    Role.EDITOR: "Also manages people and settings, sees every label, and can delete the investigation.",
}


@page(get=Role.VIEWER)
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    colleagues = list(people.members(member))
    return show(
        request,
        member,
        "people/people.html",
        colleagues=colleagues,
        only_editor=member.is_editor and sum(colleague.is_editor for colleague in colleagues) == 1,
        invitations=people.invitations(member) if member.is_editor else (),
        issued=request.session.pop(_issued_key(member), None),
        roles=ROLES,
        days=invitations.LIFETIME.days,
        sends_mail=settings.SENDS_MAIL,
        only_local=not settings.SITE_URL,
    )


@page(post=Role.EDITOR)
def invite(request: HttpRequest, member: Membership) -> HttpResponse:
    issued = invitations.invite(member, request.POST.get("email", ""), _role(request), request.build_absolute_uri("/"))
    # Shown after a redirect: reloading the page must not replace a link that has just been sent.
    shown = {"email": issued.invitation.email, "link": issued.link, "mailed": issued.mailed}
    request.session[_issued_key(member)] = shown
    return redirect("people", member.investigation_id)


@page(post=Role.EDITOR)
def withdraw(request: HttpRequest, member: Membership, invitation_id: int) -> HttpResponse:
    invitations.withdraw(member, invitation_id)
    messages.success(request, "The invitation is withdrawn, and its link no longer works.")
    return redirect("people", member.investigation_id)


@page(post=Role.EDITOR)
def change_role(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    colleague = members.change_role(member, member_id, _role(request))
    messages.success(request, f"{colleague.user} now has the {colleague.role} role.")
    return redirect("people", member.investigation_id)


@page(post=Role.EDITOR)
def remove(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    colleague = members.remove(member, member_id)
    messages.success(request, f"{colleague.user} is no longer a member.")
    return redirect("home") if member_id == member.pk else redirect("people", member.investigation_id)


@page(post=Role.VIEWER)
def leave(request: HttpRequest, member: Membership) -> HttpResponse:
    members.remove(member, member.pk)
    messages.success(request, f"You have left “{member.investigation}”.")
    return redirect("home")


def _role(request: HttpRequest) -> Role:
    if request.POST.get("role") not in Role.values:
        raise Invalid("Choose a role: viewer, reporter or editor.")
    return Role(request.POST["role"])


def _issued_key(member: Membership) -> str:
    return f"invitation_{member.investigation_id}"


routes = [
    path("people/", overview, name="people"),
    path("people/leave/", leave, name="leave"),
    path("people/<int:member_id>/role/", change_role, name="change-role"),
    path("people/<int:member_id>/remove/", remove, name="remove-member"),
    path("people/invitations/", invite, name="invite"),
    path("people/invitations/<int:invitation_id>/withdraw/", withdraw, name="withdraw-invitation"),
]
