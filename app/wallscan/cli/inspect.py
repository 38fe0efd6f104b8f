"""``wallscan inspect``"""

import base64
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wallscan.cli.flags import with_options
from wallscan.errors import WallscanError
from wallscan.storage.names import printable
from wallscan.storage.whole import write_whole

if TYPE_CHECKING:
    from wallscan.schema.answer import Inspection
    from wallscan.schema.options import Options

app = typer.Typer()

FAULTS_OF_ONE_PHOTO = (413, 415, 422)


@app.command()
@with_options
def inspect(
    options: "Options",
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...", readable=False)],
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each photo.")] = False,
    overlays: Annotated[Path | None, typer.Option(help="Write each photo's overlay into this folder.")] = None,
    url: Annotated[str | None, typer.Option(help="Ask the service at this address; else run the models here.")] = None,
    api_key: Annotated[str | None, typer.Option(envvar="WALLSCAN_API_KEY", help="For --url.")] = None,
) -> None:
    """Find and measure the defects in photos. Exits with 1 if a file could not be judged."""
    from wallscan.cli.findings_table import print_findings

    if overlays:
        overlays.mkdir(parents=True, exist_ok=True)
        options = options.model_copy(update={"overlay": True})
    failed, written = False, set[str]()
    with _inspecting(url, api_key) as inspect_photo:
        for photo in photos:
            name = printable(str(photo))
            try:
                answer = inspect_photo(photo, options)
            except (WallscanError, OSError) as error:
                if isinstance(error, WallscanError) and error.status not in FAULTS_OF_ONE_PHOTO:
                    raise
                failed = True
                typer.echo(f"{name}: not judged. {error}", err=True)
                if as_json:
                    typer.echo(json.dumps({"file": name, "error": str(error)}))
                continue
            extras = {"file": name}
            if overlays:
                path = _overlay_path(overlays, photo, written)
                write_whole(path, base64.b64decode(answer.overlay_jpeg or ""))
                extras["overlay"] = printable(str(path))
            if as_json:
                fields = answer.model_dump(mode="json", exclude_none=True, exclude={"overlay_jpeg"})
                typer.echo(json.dumps(extras | fields))
            else:
                print_findings(name, answer, extras.get("overlay"))
    raise typer.Exit(int(failed))


@contextmanager
def _inspecting(url: str | None, api_key: str | None) -> "Iterator[Callable[[Path, Options], Inspection]]":
    if url:
        from wallscan.client import Client

        with Client(url, api_key, retries=5) as client:
            yield client.inspect
    else:
        from wallscan.settings import Settings
        from wallscan.survey.workers import LocalWorkers

        workers = LocalWorkers(Settings.from_environment())
        yield lambda photo, options: workers.inspect(workers.limits.read(photo), options)


def _overlay_path(folder: Path, photo: Path, written: set[str]) -> Path:
    """Photos of one name from different folders get numbers."""
    name, number = f"{photo.name}.overlay.jpg", 1
    while name.casefold() in written:
        number += 1
        name = f"{photo.name}.{number}.overlay.jpg"
    written.add(name.casefold())
    return folder / name
