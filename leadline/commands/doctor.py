"""`leadline doctor`: what is wrong with this installation, and what to do about it."""

import click


@click.command("doctor")
@click.option("--services", is_flag=True, help="Only ask whether the database, the broker and the file store answer.")
def command(services: bool) -> None:
    """Check the services, the stored files and their checksums."""
    from leadline.startup import load_django

    load_django()
    from leadline import doctor

    healthy = True
    for name, faults in doctor.examine(contents=not services):
        click.echo(f"{'FAULT' if faults else 'ok':<6}{name}")
        for fault in faults:
            click.echo(f"      {fault}")
        healthy &= not faults
    if not healthy:
        raise SystemExit(1)
