"""Making accounts, and handing one back to the owner of its address."""

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms import EmailField
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from investigations.errors import Forbidden, Invalid, NotFound
from investigations.models import User
from investigations.selectors.members import is_invited

LONGEST_NAME = 100


def clean_address(email: str) -> str:
    try:
        address: str = EmailField(max_length=254).clean(email.lower())
    except ValidationError:
        raise Invalid(f"{email!r} is not an email address.") from None
    return address


def ensure_account(email: str) -> User:
    """For commands. A new account cannot sign in until the first-account link or a reset gives it a password."""
    address = clean_address(email)
    return User.objects.filter(email=address).first() or User.objects.create_user(address)


def first_account_path() -> str | None:
    """Where the first account is made, until some account can sign in."""
    return reverse("first-account", args=[_first_secret()]) if _nobody_can_sign_in() else None


def check_first_account_link(secret: str) -> None:
    if not (constant_time_compare(secret, _first_secret()) and _nobody_can_sign_in()):
        raise NotFound("This link no longer works. Sign in, or ask an editor to invite you.")


@transaction.atomic
def create_first_account(secret: str, email: str, name: str, password: str) -> User:
    """Given the address of an account that a command made, this sets that account's password."""
    check_first_account_link(secret)
    user = ensure_account(email)
    user.name, user.address_proven = name, True
    user.set_password(password)
    user.save()
    return user


@transaction.atomic
def admit(email: str, name: str) -> User:
    """The account of someone whose address a single sign-on provider vouches for."""
    address = clean_address(email)
    user = User.objects.filter(email=address).first()
    if user is None:
        if not is_invited(address):
            raise Forbidden(f"{address} has no account here. Ask an editor to invite that address.")
        user = User.objects.create_user(address, name=name[:LONGEST_NAME])
    if not user.address_proven:
        reclaim(user, password=None)
    return user


def rename(user: User, name: str) -> None:
    user.name = name
    user.save(update_fields=["name"])


@transaction.atomic
def reclaim(user: User, password: str | None) -> None:
    """Shut out whoever held the account before its address's owner: a new password ends sessions, and tokens go."""
    user.address_proven = True
    user.set_password(password)
    user.save(update_fields=["address_proven", "password"])
    user.tokens.all().delete()


def _first_secret() -> str:
    # Derived, not stored, so that every process and every restart prints the same link.
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:40]


def _nobody_can_sign_in() -> bool:
    # An account that has signed in without a password did so by single sign-on.
    return not User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX, last_login=None).exists()
