"""The flags that every command that inspects photos shares: one for each field of ``Options``."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from wallscan.errors import BadOptionError


def _flags(
    model: Annotated[str | None, typer.Option(help="NAME or NAME:VERSION, in place of the default.")] = None,
    mask: Annotated[str | None, typer.Option(help="Add masks to the JSON: png or rle.")] = None,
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


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's parameter ``options`` with the flags."""
    flags = inspect.signature(_flags).parameters
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "options"]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        from pydantic import ValidationError

        from wallscan.schema.options import Options

        given = {name: value for name in flags if (value := arguments.pop(name)) is not None}
        try:
            options = Options(**given)
        except ValidationError as error:
            fault = error.errors()[0]
            flag = "".join(f"--{name}: ".replace("_", "-") for name in fault["loc"])
            raise BadOptionError(flag + fault["msg"].removeprefix("Value error, ")) from error
        command(options=options, **arguments)

    parameters = [*own, *flags.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
