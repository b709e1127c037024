"""`leadline backup`: everything in one file."""

from pathlib import Path

import click

from leadline.terminal import progress_bar


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Save accounts, decisions and files to FILE. Safe while the site is running."""
    if file.exists():
        raise click.ClickException(f"{file} exists. Give a new name, so that no backup is written over.")
    from leadline.startup import plain_service_errors, start_django, stop_tidily

    stop_tidily()
    start_django()
    from django.conf import settings

    from investigations.models import User
    from leadline.backup import back_up

    if not User.objects.exists():
        raise click.ClickException(
            f"There is nothing to back up in {settings.DATA_FOLDER}. Check LEADLINE_DATA and DATABASE_URL."
        )
    try:
        with plain_service_errors(), progress_bar("Saving the database") as progress:
            faults = back_up(file, progress)
    except OSError as error:
        raise click.ClickException(f"{file} could not be written: {error.strerror}.") from error
    if faults:
        raise click.ClickException("\n".join([f"{file} holds everything but these:", *faults]))
    click.echo(f"Saved {file}. It is not encrypted: keep it as safe as the server.")
