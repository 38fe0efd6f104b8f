"""``wallscan report``"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from wallscan.cli.flags import SHOWN_HELP, check_no_options, with_options, with_title_page
from wallscan.errors import WallscanError
from wallscan.storage.whole import write_whole

if TYPE_CHECKING:
    from wallscan.report.filling import Report
    from wallscan.schema.options import Options
    from wallscan.schema.stored import TitlePage
    from wallscan.schema.surveys import Format

app = typer.Typer()

SOURCE_HELP = "Photos or folders of them; or one survey or saved inspection, which is not inspected again."
OUT_HELP = "Its ending sets the format: .pdf, .csv, .quantities.csv, .json (COCO), .geojson or .dxf. Repeat for more."
OUT_DEFAULT = "report.pdf, or a survey's own files"
SHOWN_DEFAULT = "all, or as many as a survey had"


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
    from wallscan.progress import progress
    from wallscan.report.filling import fill_reports
    from wallscan.report.formats import new_report
    from wallscan.settings import Settings
    from wallscan.site import Site
    from wallscan.site.alignment import Aligner
    from wallscan.survey.folder import is_survey
    from wallscan.survey.sources import has_answers, open_sources
    from wallscan.survey.write_up import write_up

    settings, faults = Settings.from_environment(), []
    formats = {path: _format_of(path, overwrite) for path in out or [Path("report.pdf")]}
    if has_answers(sources):
        check_no_options(options)
    with open_sources(sources, options, settings, lambda photos: progress(photos, "Inspecting")) as survey:
        if is_survey(sources[0]) and not out:
            survey.amend_title_page(title_page)
            tally = write_up(survey, Aligner(settings.cpus), report_photos)
            typer.echo(f"Wrote summary.csv, findings.csv, quantities.csv and report.pdf in {survey.out}.")
        else:
            if report_photos is None and is_survey(sources[0]):
                report_photos = survey.mark.report_photos
            site, title_page = Site(survey, Aligner(settings.cpus)), survey.title_page.amended(title_page)
            reports = {path: new_report(kind, site, title_page, report_photos) for path, kind in formats.items()}
            tally = fill_reports(site, reports.values())
            faults = [fault for path, each in reports.items() for fault in _write(path, each)]
            tally.missing_pictures = sum(each.missing_pictures for each in reports.values())
    for fault in (*tally.failures, *faults):
        typer.echo(fault, err=True)
    typer.echo(tally.describe())
    raise typer.Exit(1 if tally.failures or faults else 0)


def _format_of(path: Path, overwrite: bool) -> "Format":
    from wallscan.report.formats import FILE_TYPES, format_of_name
    from wallscan.schema.surveys import NamedFormat

    kind = format_of_name(path.name)
    if kind is None:
        endings = ", ".join(FILE_TYPES[each].suffix for each in get_args(NamedFormat))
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
