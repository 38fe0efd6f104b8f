"""``wallscan report``"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wallscan.cli.flags import with_options
from wallscan.errors import WallscanError

if TYPE_CHECKING:
    from wallscan.schema.options import Options

app = typer.Typer()

OUT_HELP = "Its ending sets the format: .pdf, .csv, .json (COCO), .geojson or .dxf. Repeat it for several."


@app.command()
@with_options
def report(
    options: "Options",
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...", exists=True, help="Photos, or folders of them.")],
    out: Annotated[list[Path], typer.Option("--out", "-o", dir_okay=False, help=OUT_HELP)] = [Path("report.pdf")],  # noqa: B006
    title: Annotated[str | None, typer.Option(help="For the PDF.")] = None,
) -> None:
    """Inspect photos and write them up. Exits with 1 if a file could not be judged."""
    from wallscan.inspector import Inspector
    from wallscan.photo import decode_photo
    from wallscan.report.formats import FILE_TYPES, start_report
    from wallscan.report.pdf import DEFAULT_TITLE, PdfReport
    from wallscan.settings import Settings
    from wallscan.storage.names import printable
    from wallscan.survey.files import list_photos
    from wallscan.training.progress import progress

    formats = {file_type.suffix: kind for kind, file_type in FILE_TYPES.items()}
    for path in out:
        if path.suffix.lower() not in formats:
            raise typer.BadParameter(f"The name must end in one of {', '.join(formats)}.", param_hint="--out")
        path.parent.mkdir(parents=True, exist_ok=True)
    files = [path for path in photos if not path.is_dir()]
    files += [folder / name for folder in photos if folder.is_dir() for name in list_photos(folder).names]
    if not files:
        raise typer.BadParameter("There are no photos in it.", param_hint="PHOTO")

    settings = Settings.from_environment()
    inspector = Inspector(settings.load_registry())
    if options.model:
        inspector.registry.find(options.model)
    documents = {path: start_report(formats[path.suffix.lower()], title or DEFAULT_TITLE) for path in out}
    root, failed = os.path.commonpath([file.absolute().parent for file in files]), 0
    for file in progress(files, "Inspecting"):
        name = printable(file.absolute().relative_to(root).as_posix())
        try:
            photo = decode_photo(settings.limits.read(file), settings.limits)
            answer = inspector.inspect(photo, options)
        except (WallscanError, OSError) as error:
            failed += 1
            typer.echo(f"{name}: not judged. {error}", err=True)
            for document in documents.values():
                if isinstance(document, PdfReport):
                    document.add_failure(name, str(error))
            continue
        for document in documents.values():
            document.add(name, answer, photo.rgb)
    if failed < len(files):
        for path, document in documents.items():
            path.write_bytes(document.finish())
            typer.echo(f"Wrote {path}.")
    raise typer.Exit(1 if failed else 0)
