"""``wallscan serve``"""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Beyond loopback, WALLSCAN_API_KEYS must be set.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Start the service. WALLSCAN_* environment variables hold its settings."""
    from wallscan.api import server
    from wallscan.settings import Settings

    server.serve(host, port, Settings.from_environment())
