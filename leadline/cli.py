"""The `leadline` command."""

import importlib
import pkgutil

import click

from leadline import commands


class Subcommands(click.Group):
    """Imports only the subcommand that is called, so that `read`, `link` and `run` never start Django."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=Subcommands)
@click.version_option(package_name="leadline")
def main() -> None:
    """Link public records, rank the leads, and learn from your team's labels."""
