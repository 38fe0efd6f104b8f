"""``wallscan compare``"""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wallscan.cli.flags import check_no_options, with_options, with_title_page
from wallscan.errors import WallscanError
from wallscan.storage.names import printable
from wallscan.storage.whole import write_whole

if TYPE_CHECKING:
    from wallscan.compare import Visit
    from wallscan.schema.comparison import Comparison
    from wallscan.schema.options import Options
    from wallscan.schema.stored import TitlePage
    from wallscan.settings import Settings

app = typer.Typer()

VISIT_HELP = "A photo; or a survey, a saved inspection or a folder of photos."
Pairs = Iterator[tuple[tuple[str, str], "Visit", "Visit"]]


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
    from wallscan.compare import compare_visits
    from wallscan.report.comparison import ComparisonPdf
    from wallscan.settings import Settings
    from wallscan.survey.saved import is_saved

    if out and out.suffix.lower() != ".pdf":
        raise typer.BadParameter("The name must end in .pdf.", param_hint="--out")
    settings, document = Settings.from_environment(), ComparisonPdf(title_page)
    failed: dict[str, str] = {}
    unpaired: dict[str, str] = {}
    if any(path.is_dir() or is_saved(path) for path in (before, after)):
        pairs = _survey_pairs(before, after, options, settings, failed, unpaired)
    else:
        pairs = _photo_pair(before, after, options, settings)
    for names, earlier, later in pairs:
        comparison = compare_visits(earlier, later)
        (_print_json if as_json else _print_changes)(names, comparison)
        if out:
            document.add(names, comparison, (earlier.rgb, later.rgb))
    for name, reason in (failed | unpaired).items():
        typer.echo(f"{name}: not compared. {reason}", err=True)
        document.leave_out(name, reason)
    if out:
        write_whole(out, document.finish())
        typer.echo(f"Wrote {out}.", err=as_json)
    raise typer.Exit(int(bool(failed)))


def _photo_pair(before: Path, after: Path, options: "Options", settings: "Settings") -> Pairs:
    from wallscan.inspector import Inspector
    from wallscan.photo import decode_photo

    inspector, names, visits = Inspector(settings.load_registry()), (printable(str(before)), printable(str(after))), []
    for name, path, own in zip(names, (before, after), (options, options.unscaled()), strict=True):
        try:
            visits.append(inspector.visit(decode_photo(settings.limits.read(path), settings.limits), own))
        except WallscanError as error:
            raise type(error)(f"{name}: {error}") from error
    yield names, visits[0], visits[1]


def _survey_pairs(
    before: Path,
    after: Path,
    options: "Options",
    settings: "Settings",
    failed: dict[str, str],
    unpaired: dict[str, str],
) -> Pairs:
    from wallscan.survey.comparison import SurveyPairs
    from wallscan.survey.sources import has_answers, open_sources
    from wallscan.training.progress import progress

    with ExitStack() as stack:
        surveys = []
        for path, own in ((before, options), (after, options.unscaled())):
            if has_answers([path]):
                check_no_options(own)
            surveys.append(
                stack.enter_context(open_sources([path], own, settings, lambda each: progress(each, "Inspecting")))
            )
        found = SurveyPairs((surveys[0], surveys[1]), settings.limits, failed, unpaired)
        for first, second in found.pairs:
            names = surveys[0].photos[first].file, surveys[1].photos[second].file
            yield names, found.visit(0, first), found.visit(1, second)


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
