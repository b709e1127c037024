"""Keys to the REST API."""

from django.db import models

from investigations.models.accounts import User
from investigations.models.investigations import Investigation


class Token(models.Model):
    """Acts as its owner, and never with more than her role. Revoking it deletes the row."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4, help_text="The secret's last characters, to tell tokens apart.")
    can_write = models.BooleanField(default=False)
    # CASCADE, as an empty value would widen the token to every investigation.
    investigation = models.ForeignKey(Investigation, null=True, blank=True, on_delete=models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name
