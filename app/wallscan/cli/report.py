"""``wallscan report``"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wallscan.cli.flags import check_no_options, with_options, with_title_page
from wallscan.errors import WallscanError
from wallscan.storage.whole import write_whole

if TYPE_CHECKING:
    from wallscan.report.entry import Report
    from wallscan.report.formats import Format
    from wallscan.schema.options import Options
    from wallscan.schema.stored import TitlePage

app = typer.Typer()

SOURCE_HELP = "Photos or folders of them; or one survey or saved inspection, which is not inspected again."
OUT_HELP = "Its ending sets the format: .pdf, .csv, .quantities.csv, .json (COCO), .geojson or .dxf. Repeat for more."
OUT_DEFAULT = "report.pdf, or a survey's own files"
SHOWN_HELP, SHOWN_DEFAULT = "How many of the worst photos the PDF shows.", "all, or 50 of a survey"


@app.command()
@with_options
@with_title_page
def report(
    options: "Options",
    title_page: "TitlePage",
    sources: Annotated[list[Path], typer.Argument(metavar="PHOTO...", exists=True, help=SOURCE_HELP)],
    out: Annotated[
        list[Path] | None, typer.Option("--out", "-o", dir_okay=False, help=OUT_HELP, show_default=OUT_DEFAULT)
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a file that is not a PDF.")] = False,
    report_photos: Annotated[int | None, typer.Option(min=0, help=SHOWN_HELP, show_default=SHOWN_DEFAULT)] = None,
) -> None:
    """Write up photos, or stored answers and their reviews. Exits with 1 if a report lacks a photo."""
    from wallscan.report.formats import start_report
    from wallscan.settings import Settings
    from wallscan.survey.sources import has_answers, open_sources
    from wallscan.survey.store import is_survey
    from wallscan.survey.write_up import REPORT_PHOTOS, fill_reports, write_up
    from wallscan.training.progress import progress

    settings, faults = Settings.from_environment(), []
    formats = {path: _format_of(path, overwrite) for path in out or [Path("report.pdf")]}
    if has_answers(sources):
        check_no_options(options)
    with open_sources(sources, options, settings, lambda photos: progress(photos, "Inspecting")) as survey:
        if report_photos is None:
            report_photos = REPORT_PHOTOS if is_survey(sources[0]) else len(survey.photos)
        if is_survey(sources[0]) and not out:
            survey.amend_title_page(title_page)
            tally = write_up(survey, settings.limits, report_photos)
            typer.echo(f"Wrote summary.csv, findings.csv, quantities.csv and report.pdf in {survey.out}.")
        else:
            reports = {
                path: start_report(kind, survey.title_page.amended(title_page)) for path, kind in formats.items()
            }
            tally = fill_reports(survey, reports.values(), settings.limits, report_photos)
            faults = [fault for path, each in reports.items() for fault in _write(path, each)]
    for fault in (*tally.failures, *faults):
        typer.echo(fault, err=True)
    typer.echo(tally.describe())
    raise typer.Exit(1 if tally.failures or faults else 0)


def _format_of(path: Path, overwrite: bool) -> "Format":
    from wallscan.report.formats import FILE_TYPES, format_of_name

    kind = format_of_name(path.name)
    if kind is None:
        endings = ", ".join(file_type.suffix for file_type in FILE_TYPES.values())
        raise typer.BadParameter(f"The name must end in one of {endings}.", param_hint="--out")
    if kind != "pdf" and path.exists() and not overwrite:
        message = f"{path} exists, and may hold a person's work. Choose another name, or add --overwrite."
        raise typer.BadParameter(message, param_hint="--out")
    path.parent.mkdir(parents=True, exist_ok=True)  # fails before the photos are inspected, not after
    return kind


def _write(path: Path, document: "Report") -> list[str]:
    """What the file lacks. One that cannot be written does not stop the others."""
    try:
        write_whole(path, document.finish())
    except (WallscanError, OSError) as error:
        return [f"{path} was not written. {error}"]
    typer.echo(f"Wrote {path}.")
    return [f"{path}: {message}" for message in document.omitted]
