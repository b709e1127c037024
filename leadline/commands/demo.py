"""`leadline demo`: an example investigation, built with no server running."""

import time

import click

from leadline.terminal import progress_bar

POLL_SECONDS = 0.2


@click.command()
@click.option("--owner", required=True, metavar="EMAIL", help="Its editor. The account is made if need be.")
def command(owner: str) -> None:
    """Build and rank an example investigation on an invented county, and print its id."""
    from leadline.startup import start_django

    start_django()
    from investigations.errors import Invalid
    from investigations.jobs import runner, sweeper
    from investigations.models import Job
    from investigations.services import accounts, investigations

    try:
        investigation = investigations.create_example(accounts.ensure_account(owner)).investigation
    except Invalid as error:
        raise click.ClickException(str(error)) from error
    click.echo("Inventing a county, finding matches and ranking the leads.", err=True)
    jobs = Job.objects.filter(investigation=investigation)
    with progress_bar("Starting") as progress:
        while jobs.filter(state__in=Job.UNFINISHED).exists():
            worked = False
            for job in sweeper.ready_jobs().filter(investigation=investigation):
                progress(jobs.filter(state=Job.State.DONE).count() / jobs.count(), runner.definition(job.kind).TITLE)
                worked |= runner.execute(job.pk)
            if not worked:  # If a server happens to be running, its worker may take a job first.
                time.sleep(POLL_SECONDS)
    if failed := jobs.exclude(state=Job.State.DONE).first():
        raise click.ClickException(failed.message)
    click.echo("Run `leadline serve` to review it. The investigation's id is", err=True)
    click.echo(investigation.pk)
