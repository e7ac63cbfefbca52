"""A project that asks its owner before it first spends ε."""

import sys

import click

from corpus.errors import InputError
from flows.flow_project import FlowProject


class TerminalProject(FlowProject):
    agreed = False
    """Whether the owner has said yes already. With no terminal, nobody is asked."""

    def announce_first_draw(self) -> None:
        """For a schedule, which draws when nobody is watching."""
        self._before_drawing()

    def _announce(self, notice: str) -> None:
        click.echo(notice, err=True)
        if not self.agreed and sys.stdin.isatty() and not click.confirm("Go on?", err=True):
            raise InputError(
                'Nothing was drawn or spent. To try settings for free, set backend = "simulated".'
            )
