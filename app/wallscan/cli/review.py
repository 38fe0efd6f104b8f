"""``wallscan review``"""

import threading
import webbrowser
from contextlib import suppress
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
    from wallscan.settings import Settings
    from wallscan.site.alignment import Aligner
    from wallscan.survey.store import Survey
    from wallscan.survey.write_up import bring_up_to_date, lags_behind

    def announce(url: str) -> None:
        typer.echo(f"Review {len(survey.photos):,} photos at {url} and press Ctrl-C here when you are done.")
        if browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    settings = Settings.from_environment()
    survey = Survey(out, settings.limits)
    serve_review(out, settings, port, announce)
    if lags_behind(survey.reopened()):
        with suppress(OSError):  # the terminal may be gone
            typer.echo("Your reviews are saved. Bringing the tables and the report up to date...")
        with survey.working():
            bring_up_to_date(survey.reopened(), Aligner(settings.cpus))
