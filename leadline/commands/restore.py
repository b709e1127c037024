"""`leadline restore`: a backup into a new installation."""

from pathlib import Path

import click

from leadline.terminal import progress_bar


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Fill a new, empty installation from a backup."""
    from leadline.startup import holding_data_folder, load_django, plain_service_errors, stop_tidily

    stop_tidily()
    load_django()
    from leadline.backup import restore

    try:
        with holding_data_folder(), plain_service_errors(), progress_bar("Unpacking") as progress:
            lacking = restore(file, progress)
    except OSError as error:
        raise click.ClickException(f"Nothing was restored: {error.strerror}.") from error
    if lacking:
        head = "Restored, except for these folders, which were already damaged when the backup was made:"
        raise click.ClickException("\n".join([head, *lacking, "`leadline doctor` says how to replace them."]))
    click.echo("Restored. Start the site with `leadline serve`.")
