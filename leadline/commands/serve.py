"""`leadline serve`: the web server and its workers."""

import click


@click.command("serve")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--workers/--no-workers", default=True, help="Without workers, start them with `leadline worker`.")
def command(port: int, host: str, workers: bool) -> None:
    """Run the site and its workers until Ctrl-C."""
    from leadline.startup import holding_data_folder, load_django, start_django

    load_django()
    with holding_data_folder():
        start_django()
        from leadline.server import serve

        serve(host, port, with_workers=workers)
