"""The flags that commands share: one for each field of ``Options`` and of ``TitlePage``."""

import functools
import inspect
import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wallscan.errors import BadOptionError

if TYPE_CHECKING:
    from wallscan.schema.options import Options

SHOWN_HELP = "How many of the worst photos the PDF shows."

Command = Callable[..., None]


def _flags(
    model: Annotated[str | None, typer.Option(help="NAME or NAME:VERSION, in place of the default.")] = None,
    mask: Annotated[str | None, typer.Option(help="Add masks to the JSON: png or rle.")] = None,
    thumbnail: Annotated[bool, typer.Option(help="Add a small copy to the JSON, to align it by.")] = False,
    mm_per_px: Annotated[float | None, typer.Option(help="The scale of a square-on photo.")] = None,
    scale_points: Annotated[str | None, typer.Option(help="X1,Y1,X2,Y2: two pixels a known distance apart.")] = None,
    scale_distance_mm: Annotated[float | None, typer.Option(help="The distance between those pixels.")] = None,
    distance_mm: Annotated[float | None, typer.Option(help="From the camera to the wall; needs EXIF.")] = None,
    marker: Annotated[bool, typer.Option(help="Take the scale from a marker card in the photo.")] = True,
    crack_rating: Annotated[str | None, typer.Option(help="bre-251 (the default), aci-224r or aashto.")] = None,
    bughole_rating: Annotated[str | None, typer.Option(help="dbv (the default) or aci-347.")] = None,
    metadata: Annotated[bool, typer.Option(help="Add each photo's date and GPS position.")] = False,
    reference: Annotated[str | None, typer.Option(help="Your own id, echoed in each answer.")] = None,
) -> None:
    """Written out, because importing ``Options`` would slow ``--help`` down."""


def _title_flags(
    title: Annotated[str | None, typer.Option(help="For the PDF, as are the next five.")] = None,
    client: Annotated[str | None, typer.Option()] = None,
    site: Annotated[str | None, typer.Option()] = None,
    inspector: Annotated[str | None, typer.Option()] = None,
    conclusion: Annotated[str | None, typer.Option()] = None,
    date: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", show_default="today")] = None,
) -> None:
    """One for each field of ``TitlePage``."""


def _with_flags(parameter: str, model: str, declared: Command, command: Command) -> Command:
    """Replace a command's ``parameter``, a pydantic ``model`` that is imported only when it runs, with flags."""
    flags = inspect.signature(declared).parameters
    own = [each for name, each in inspect.signature(command).parameters.items() if name != parameter]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        from pydantic import ValidationError

        from wallscan.schema.problem import first_fault

        given = {name: value for name in flags if (value := arguments.pop(name)) is not None}
        try:
            arguments[parameter] = pkgutil.resolve_name(model)(**given)
        except ValidationError as error:
            place, cause = first_fault(error)
            raise BadOptionError(f"--{place.replace('_', '-')}: {cause}." if place else f"{cause}.") from error
        command(**arguments)

    parameters = [*own, *flags.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


with_options = functools.partial(_with_flags, "options", "wallscan.schema.options:Options", _flags)
with_title_page = functools.partial(_with_flags, "title_page", "wallscan.schema.stored:TitlePage", _title_flags)


def check_no_options(options: "Options") -> None:
    for name in options.model_dump(exclude_defaults=True):
        flag = f"--{name}".replace("_", "-")
        raise BadOptionError(f"{flag} does not apply to stored answers. Survey the photos again with it.")
