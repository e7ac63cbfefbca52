"""The `crowdveil` command: finds the subcommand, and turns failures into exit statuses."""

import importlib
import io
import logging
import pkgutil
import sys

import click
from tqdm import tqdm

from corpus.errors import InputError
from crowdveil.unexpected_errors import describe, explained
from flows.cli import commands
from flows.cli.exit_status import BAD_INPUT, FAILED


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return sorted(name for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{commands.__name__}.{cmd_name}").command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="crowdveil")
def cli() -> None:
    """Crowd labels for texts that strangers may not see.

    Exit status: 0 done, 3 waiting for people, 2 bad input or settings, 1 anything else.
    """


class _Terminal(logging.Handler):
    """Says each thing once, though a file may be read several times."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        line = f"crowdveil: {record.levelname.lower()}: {record.getMessage()}"
        if line not in self._said:
            self._said.add(line)
            tqdm.write(line, file=sys.stderr)  # above any progress bar


def _show_warnings() -> None:
    """Print our own warnings the same way whatever a library does to the root logger."""
    for package in ("aggregation", "corpus", "crowd", "crowdveil", "dprewrite", "flows", "pii"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [_Terminal()], False
        logger.setLevel(logging.WARNING)


def main(args: list[str] | None = None) -> None:
    _show_warnings()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has an ε
    try:
        cli.main(args, prog_name="crowdveil")
    except Exception as error:
        click.echo(f"crowdveil: {describe(error)}", err=True)
        sys.exit(BAD_INPUT if isinstance(explained(error), InputError) else FAILED)
