"""`leadline doctor`: what is wrong with this installation, and what to do about it."""

import click

from leadline.terminal import progress_bar


@click.command("doctor")
@click.option("--services", is_flag=True, help="Only ask whether the database, the broker and the file store answer.")
def command(services: bool) -> None:
    """Check the services, the stored files and their checksums."""
    from leadline.startup import load_django

    load_django()
    from leadline import doctor

    with progress_bar("Checking the services") as progress:
        findings = dict(doctor.examine(progress, contents=not services))
    for name, faults in findings.items():
        click.echo(f"{'FAULT' if faults else 'ok':<6}{name}")
        for fault in faults:
            click.echo(f"      {fault}")
    if any(findings.values()):
        raise SystemExit(1)
