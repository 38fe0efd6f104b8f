"""``wallscan survey``"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wallscan.cli.flags import with_options

if TYPE_CHECKING:
    from wallscan.schema.options import Options

app = typer.Typer()


@app.command()
@with_options
def survey(
    options: "Options",
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Photos, with any subfolders.")],
    out: Annotated[Path, typer.Option(file_okay=False, help="Where results go; an earlier run there is resumed.")],
    overlays: Annotated[bool, typer.Option(help="Also write each photo's overlay.")] = False,
    report_photos: Annotated[int, typer.Option(min=0, help="How many of the worst photos the report shows.")] = 20,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
) -> None:
    """Inspect every photo in a folder. Exits with 1 if a file could not be judged."""
    from wallscan.settings import Settings
    from wallscan.survey.run import run_survey
    from wallscan.survey.workers import open_workers
    from wallscan.training.progress import progress

    with open_workers(scheduler, Settings.from_environment()) as workers:
        options = options.model_copy(update={"overlay": overlays})
        tally = run_survey(folder, out, workers, options, report_photos, lambda names: progress(names, "Inspecting"))
    for failure in tally.failures:
        typer.echo(failure, err=True)
    typer.echo(f"{tally.describe()} See summary.csv and report.pdf in {out}.")
    raise typer.Exit(1 if tally.failures else 0)
