"""Offers to join an investigation."""

from django.db import models
from django.utils import timezone

from investigations.models.investigations import Authored, Role


class Invitation(Authored):
    """Good for one address, once. Accepting or withdrawing it deletes the row; the activity log remembers."""

    email = models.EmailField()
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["investigation", "email"], name="one_invitation_an_address")]

    def __str__(self) -> str:
        return self.email

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()
