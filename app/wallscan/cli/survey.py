"""``wallscan survey``"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wallscan.cli.flags import SHOWN_HELP, check_no_options, with_options, with_title_page

if TYPE_CHECKING:
    from wallscan.schema.options import Options
    from wallscan.schema.stored import TitlePage

app = typer.Typer()


@app.command()
@with_options
@with_title_page
def survey(
    options: "Options",
    title_page: "TitlePage",
    folder: Annotated[Path, typer.Argument(exists=True, help="Photos, with any subfolders; or a saved inspection.")],
    out: Annotated[Path, typer.Option(file_okay=False, help="Where results go; an earlier run there is resumed.")],
    overlays: Annotated[bool, typer.Option(help="Also write each photo's overlay.")] = False,
    report_photos: Annotated[int | None, typer.Option(min=0, help=SHOWN_HELP, show_default="as before, or 50")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
) -> None:
    """Inspect every photo in a folder. Exits with 1 if a file could not be judged."""
    from wallscan.progress import progress
    from wallscan.settings import Settings
    from wallscan.site.alignment import Aligner
    from wallscan.survey.run import run_survey
    from wallscan.survey.saved import is_unpacked, unpack
    from wallscan.survey.workers import open_workers
    from wallscan.survey.write_up import write_up

    settings = Settings.from_environment()
    if not folder.is_dir():
        check_no_options(options)
    if folder.is_dir() or is_unpacked(folder, out):
        options, track = options.model_copy(update={"overlay": overlays}), partial(progress, doing="Inspecting")
        with open_workers(scheduler, settings) as workers:
            photos = folder if folder.is_dir() else out
            tally = run_survey(photos, out, workers, options, report_photos, track, title_page)
    else:
        unpacked = unpack(folder, out, settings.limits)
        unpacked.amend_title_page(title_page)
        tally = write_up(unpacked, Aligner(settings.cpus), report_photos, overlays)
    for failure in tally.failures:
        typer.echo(failure, err=True)
    typer.echo(f"{tally.describe()} See summary.csv, findings.csv, quantities.csv and report.pdf in {out}.")
    raise typer.Exit(1 if tally.failures else 0)
