"""Inviting colleagues. Only the secret link grants membership: holding an account with the address never does."""

import logging
import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import IntegrityError, transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from investigations import access
from investigations.errors import Forbidden, Invalid
from investigations.models import Invitation, Membership, Role, User
from investigations.models.digests import digest
from investigations.selectors.members import invitation_for, invitations, members
from investigations.services import activity
from investigations.services.accounts import clean_address
from investigations.services.members import locked

# Long enough for a week off, short enough that a link found in an old chat is dead.
LIFETIME = timedelta(days=7)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Issued:
    """A new invitation with its link, which is not kept and cannot be shown again."""

    invitation: Invitation
    link: str
    mailed: bool


def invite(member: Membership, email: str, role: Role, origin: str) -> Issued:
    """Replaces any earlier invitation to that address. `origin` begins the link when the site has no set address."""
    secret = secrets.token_urlsafe(32)
    with transaction.atomic():
        member = locked(member, Role.EDITOR)
        address = clean_address(email)
        if members(member).filter(user__email=address).exists():
            raise Invalid(f"{address} is a member already. Change their role instead.")
        invitations(member).filter(email=address).delete()
        invitation = Invitation.objects.create(
            investigation=member.investigation,
            author=member.user,
            email=address,
            role=role,
            digest=digest(secret),
            expires_at=timezone.now() + LIFETIME,
        )
        activity.record(member, "people", f"invited {address} as {role}")
    link = (settings.SITE_URL or origin.rstrip("/")) + reverse("invitation", args=[secret])
    return Issued(invitation, link, mailed=settings.SENDS_MAIL and _mail(invitation, link))


@transaction.atomic
def withdraw(member: Membership, invitation_id: int) -> None:
    member = locked(member, Role.EDITOR)
    invitation = access.one(invitations(member), "invitation", pk=invitation_id)
    activity.record(member, "people", f"withdrew the invitation to {invitation.email}")
    invitation.delete()


@transaction.atomic
def accept(secret: str, user: User) -> Membership:
    invitation = invitation_for(secret)
    if invitation.email != user.email:
        raise Forbidden(f"This invitation is for {invitation.email}, and you are signed in as {user.email}.")
    member = Membership(investigation=invitation.investigation, user=user, role=invitation.role)
    activity.lock(member)
    # Read again: it may have been used or withdrawn while this waited for the lock.
    invitation_for(secret).delete()
    member.save()
    activity.record(member, "people", f"joined as {member.role}, invited by {invitation.author}")
    return member


@transaction.atomic
def accept_as_newcomer(secret: str, name: str, password: str) -> Membership:
    """Makes the account. One that exists already is never touched, even if it has no password."""
    email = invitation_for(secret).email
    try:
        user = User.objects.create_user(email, password, name)
    except IntegrityError:
        raise Invalid(f"{email} has an account already. Sign in to accept the invitation.") from None
    return accept(secret, user)


def _mail(invitation: Invitation, link: str) -> bool:
    # Mail is the least private channel here, so it does not name the investigation.
    body = render_to_string("people/invitation_mail.txt", {"invitation": invitation, "link": link})
    try:
        send_mail("An invitation to Leadline", body, None, [invitation.email])
    except OSError as error:
        logger.warning("An invitation could not be mailed: %s", error)
        return False
    return True
