"""`leadline reset-password`: a way back into an account that needs no mail server."""

import click


@click.command()
@click.argument("email")
@click.option("--second-factor", is_flag=True, help="Also remove the second factor and the recovery codes, at once.")
def command(email: str, second_factor: bool) -> None:
    """Print a link with which an account's owner chooses a new password."""
    from leadline.startup import start_django

    start_django()
    from allauth.account.forms import default_token_generator
    from allauth.account.utils import user_pk_to_url_str
    from allauth.mfa.models import Authenticator
    from django.conf import settings
    from django.urls import reverse

    from investigations.errors import NotFound
    from investigations.selectors.accounts import account

    try:
        user = account(email)
    except NotFound as error:
        raise click.ClickException(str(error)) from error
    if second_factor:
        Authenticator.objects.filter(user=user).delete()
    key = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    hours = settings.PASSWORD_RESET_TIMEOUT // 3600
    click.echo(f"Give this link to the owner of {user.email} alone. It works once, within {hours} hours.", err=True)
    if not settings.SITE_URL:
        click.echo("Put the site's address in front of it.", err=True)
    click.echo(settings.SITE_URL + reverse("account_reset_password_from_key", kwargs=key))
