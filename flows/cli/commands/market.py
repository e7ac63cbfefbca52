"""`crowdveil market`: the site where invited people label published texts."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from corpus.errors import require

if TYPE_CHECKING:
    from crowd.market.state import MarketState

_CAPTIONS = {
    "owner": "Your page (keep this link secret)",
    "join": "Invitation for workers",
    "prolific": "Study URL for Prolific",
}


@click.command()
@click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="market",
    show_default=True,
    help="Where the database and the key are kept.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="Its port."
)
@click.option("--url", help="The address that workers use, behind a proxy with TLS.")
@click.option("--completion-url", help="Where Prolific participants go when they have finished.")
@click.option(
    "--quota",
    type=click.IntRange(1),
    default=50,
    show_default=True,
    help="Texts for each Prolific participant.",
)
def command(
    folder: Path, host: str, port: int, url: str | None, completion_url: str | None, quota: int
) -> None:
    """Serve a site where invited people label the published texts.

    A project with backend = "market" publishes to it. It holds only what was published.
    """
    for module in ("boto3", "fastapi"):
        require(module, extra="market")
    from crowd.market.server import serve

    def announce(market: "MarketState") -> None:
        click.echo(f"The market is at {market.url}, and its key in {folder / 'key'}.")
        for name, link in market.links().items():
            click.echo(f"{_CAPTIONS[name]}: {link}")
        click.echo("Press Ctrl+C to stop. Nothing is lost, and the links stay the same.")

    try:
        serve(
            folder,
            host=host,
            port=port,
            url=url,
            completion_url=completion_url,
            quota=quota,
            on_ready=announce,
        )
    except KeyboardInterrupt:
        click.echo("Stopped.")
