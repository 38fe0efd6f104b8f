"""Areas that an inspector marks in a photo, to fit the efflorescence classifier to that photo alone."""

import codecs
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from wallscan.errors import BadOptionError
from wallscan.schema.problem import first_fault

AREAS_FIELD = "training_areas"
MAX_AREAS, MAX_CORNERS, MAX_JSON_BYTES = 1000, 2000, 4 << 20

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]


def _lower(label: object) -> object:
    return label.strip().lower() if isinstance(label, str) else label


class TrainingArea(BaseModel, frozen=True):
    label: Annotated[Literal["efflorescence", "intact"], BeforeValidator(_lower)]
    polygon: list[tuple[Coordinate, Coordinate]] = Field(
        min_length=3, max_length=MAX_CORNERS, description="Corners as x, y, in pixels of the upright photo."
    )


Areas: TypeAlias = Sequence[TrainingArea | Mapping[str, Any]] | bytes  # the bytes are JSON

_AREAS = TypeAdapter[list[TrainingArea]](Annotated[list[TrainingArea], Field(max_length=MAX_AREAS)])

AREAS_SCHEMA = {
    "type": "array",
    "items": TrainingArea.model_json_schema(),
    "maxItems": MAX_AREAS,
    "description": "For `efflorescence` only: one JSON list of marked areas, with both labels. "
    "The classifier is fitted to them for this request alone.",
    "examples": [
        [
            {"label": "efflorescence", "polygon": [[120, 80], [160, 80], [160, 110], [120, 110]]},
            {"label": "intact", "polygon": [[20, 150], [70, 150], [70, 190], [20, 190]]},
        ]
    ],
}


def parse_areas(areas: Areas) -> list[TrainingArea]:
    if isinstance(areas, bytes) and len(areas) > MAX_JSON_BYTES:
        raise BadOptionError(f"{AREAS_FIELD} is larger than {MAX_JSON_BYTES >> 20} MiB. Mark fewer or simpler areas.")
    try:
        if isinstance(areas, bytes):
            parsed = _AREAS.validate_json(areas.removeprefix(codecs.BOM_UTF8))
        else:
            parsed = _AREAS.validate_python(areas)
    except ValidationError as error:
        raise BadOptionError(f"{first_fault(error, AREAS_FIELD)}.") from error
    if len({area.label for area in parsed}) < 2:
        raise BadOptionError(f"{AREAS_FIELD} needs an area labelled efflorescence and one labelled intact.")
    return parsed


def areas_json(areas: Areas) -> bytes:
    return _AREAS.dump_json(parse_areas(areas))
