"""``wallscan compare``"""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wallscan.cli.flags import check_no_options, with_options, with_title_page
from wallscan.errors import WallscanError
from wallscan.storage.names import printable
from wallscan.storage.whole import write_whole

if TYPE_CHECKING:
    from wallscan.schema.comparison import Comparison
    from wallscan.schema.options import Options
    from wallscan.schema.stored import TitlePage
    from wallscan.settings import Settings
    from wallscan.site.comparison import Result

app = typer.Typer()

VISIT_HELP = "A photo; or a survey, a saved inspection or a folder of photos."


@app.command()
@with_options
@with_title_page
def compare(
    options: "Options",
    title_page: "TitlePage",
    before: Annotated[Path, typer.Argument(exists=True, help=VISIT_HELP)],
    after: Annotated[Path, typer.Argument(exists=True, help="The same, from the later visit.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", dir_okay=False, help="Write a PDF too.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each pair.")] = False,
) -> None:
    """Say what has grown between two visits. The scale flags apply to BEFORE. Exits with 1 if a file was unreadable."""
    from wallscan.report.comparison import ComparisonPdf
    from wallscan.settings import Settings
    from wallscan.site.comparison import ComparedPair
    from wallscan.survey.saved import is_saved

    if out and out.suffix.lower() != ".pdf":
        raise typer.BadParameter("The name must end in .pdf.", param_hint="--out")
    many = any(path.is_dir() or is_saved(path) for path in (before, after))
    document, failed = ComparisonPdf(title_page), False
    for result in (_compare_surveys if many else _compare_photos)(before, after, options, Settings.from_environment()):
        if isinstance(result, ComparedPair):
            (_print_json if as_json else _print_changes)(result.names, result.comparison)
        else:
            typer.echo(f"{result.name}: not compared. {result.reason}", err=True)
            failed |= result.unreadable
        if out:
            document.add(result)
    if out:
        write_whole(out, document.finish())
        typer.echo(f"Wrote {out}.", err=as_json)
    raise typer.Exit(int(failed))


def _compare_photos(before: Path, after: Path, options: "Options", settings: "Settings") -> "Iterator[Result]":
    from wallscan.inspector import Inspector
    from wallscan.photo import decode_photo
    from wallscan.site.comparison import ComparedPair

    names, photos = (printable(str(before)), printable(str(after))), []
    for name, path in zip(names, (before, after), strict=True):
        try:
            photos.append(decode_photo(settings.limits.read(path), settings.limits))
        except WallscanError as error:
            raise type(error)(f"{name}: {error}") from error
    first, second = photos
    yield ComparedPair(
        names, Inspector(settings.load_registry()).compare(first, second, options), (first.rgb, second.rgb)
    )


def _compare_surveys(before: Path, after: Path, options: "Options", settings: "Settings") -> "Iterator[Result]":
    from wallscan.progress import progress
    from wallscan.site import Site
    from wallscan.site.alignment import Aligner
    from wallscan.site.comparison import compare_sites
    from wallscan.survey.sources import has_answers, open_sources

    for path, own in ((before, options), (after, options.unscaled())):
        if has_answers([path]):
            check_no_options(own)
    track = partial(progress, doing="Inspecting")
    with (
        open_sources([before], options, settings, track) as earlier,
        open_sources([after], options.unscaled(), settings, track) as later,
    ):
        yield from compare_sites(*(Site(survey, Aligner(settings.cpus)) for survey in (earlier, later)))


def _print_json(names: tuple[str, str], comparison: "Comparison") -> None:
    files = {"before_file": names[0], "after_file": names[1]}
    typer.echo(json.dumps(files | comparison.model_dump(mode="json", exclude_none=True)))


def _print_changes(names: tuple[str, str], comparison: "Comparison") -> None:
    """Every crack, and whatever else has changed."""
    from wallscan.report import comparison_wording as words

    typer.secho(f"{names[0]} → {names[1]}: {words.verdict(comparison)}", bold=True)
    for change in [] if comparison.reason else comparison.changes:
        if change.after_xy:
            typer.echo(f"  {change.defect} {words.numbers(change)}  {words.change(change)}")
