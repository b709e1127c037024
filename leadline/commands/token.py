"""`leadline token`: a key to the REST API."""

import click


@click.command()
@click.argument("email")
@click.option("--write", is_flag=True, help="Let it make changes too, as far as the account's role allows.")
@click.option("--investigation", metavar="ID", help="Limit it to one investigation.")
def command(email: str, write: bool, investigation: str | None) -> None:
    """Print a new API token for an account. It is read-only unless --write is given."""
    from leadline.startup import start_django

    start_django()
    from investigations.errors import NotFound
    from investigations.selectors.accounts import account
    from investigations.services import tokens

    try:
        secret = tokens.create(account(email), "Command line", can_write=write, investigation_id=investigation)
    except NotFound as error:
        raise click.ClickException(str(error)) from error
    click.echo(secret)
