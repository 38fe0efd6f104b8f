"""``wallscan review``"""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def review(
    out: Annotated[Path, typer.Argument(metavar="SURVEY", exists=True, file_okay=False, help="A survey's --out.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in the browser.")] = True,
) -> None:
    """Check and correct a survey's findings on the page. Each step is saved into its reviews/ folder."""
    from wallscan.api.page.review_server import serve_review
    from wallscan.api.page.survey import OpenSurvey
    from wallscan.settings import Settings
    from wallscan.survey.store import Survey

    def announce(url: str) -> None:
        typer.echo(f"Review {len(opened.names):,} photos at {url} and press Ctrl-C here when you are done.")
        if browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    opened = OpenSurvey(Survey(out), Settings.from_environment().limits)
    serve_review(opened, port, announce)
    if opened.changed:
        typer.echo("Your reviews are saved. Bringing the tables and the report up to date...")
        opened.write_up()
