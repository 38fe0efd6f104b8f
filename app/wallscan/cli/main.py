"""The ``wallscan`` command. Commands import what is heavy only when they run, so that help is quick."""

import sys

import typer

from wallscan.cli import compare, evaluate, inspect, marker, models, report, reproduce, review, serve, survey, train
from wallscan.errors import WallscanError

app = typer.Typer(
    help="Find cracks, spalls, bugholes and efflorescence in photos of walls.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(serve.app)
app.add_typer(inspect.app)
app.add_typer(survey.app)
app.add_typer(review.app)
app.add_typer(report.app)
app.add_typer(compare.app)
app.add_typer(marker.app)
app.add_typer(train.app)
app.add_typer(evaluate.app)
app.add_typer(models.app)
app.add_typer(reproduce.app)


def main() -> None:
    try:
        app()
    except (WallscanError, OSError) as error:
        sys.exit(f"wallscan: {error}")
