"""Take the photos out of a request body, multipart, JSON or raw, without touching the disk."""

import asyncio
import codecs
import io
from collections import defaultdict
from collections.abc import AsyncIterable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json
from python_multipart.multipart import parse_options_header

from wallscan.api.json_body import BASE64_FIELD, BASE64_SCHEMA, JSON_START, from_base64, read_json
from wallscan.api.multipart import Part, read_parts
from wallscan.errors import BadOptionError, BadUploadError, WallscanError
from wallscan.photo import format_of
from wallscan.schema.problem import first_fault

Record = TypeVar("Record")

PHOTO_FIELD = "file"
PHOTO_SCHEMA = {"type": "string", "format": "binary", "description": "JPEG, PNG, WebP, TIFF, BMP, HEIC or AVIF."}
SPARE_PARTS = 10  # read, so that a refusal can name the field that does not belong


@dataclass(frozen=True)
class UploadedPhoto:
    name: str
    content: bytes


@dataclass(frozen=True)
class Upload:
    photos: list[UploadedPhoto]
    fields: dict[str, bytes] = field(default_factory=dict)


async def parse_upload(
    content_type: str, body: AsyncIterable[bytes], max_photos: int, fields: Collection[str], min_photos: int = 1
) -> Upload:
    """A body that starts like a photo is one, whatever its content type claims."""
    media_type, options = parse_options_header(content_type)
    if media_type.startswith(b"multipart/") and options.get(b"boundary"):
        parts = await read_parts(body, options[b"boundary"], max_photos * (1 + len(fields)) + SPARE_PARTS)
        upload, form = _from_parts(parts), "multipart"
    else:
        raw = io.BytesIO()
        async for chunk in body:
            raw.write(chunk)
        if not _is_json(media_type, raw.getvalue()):
            return Upload([UploadedPhoto("", raw.getvalue())])
        upload, form = await asyncio.to_thread(_from_json, raw), "JSON"

    if len(upload.photos) < min_photos:
        raise BadUploadError(
            f"The {form} body holds no photo. Send it in the multipart field `{PHOTO_FIELD}`, "
            f'as the body itself, or in JSON as {{"{BASE64_FIELD}": "..."}}.'
        )
    if len(upload.photos) > max_photos:
        raise BadUploadError(f"{len(upload.photos)} photos were sent; this call takes {max_photos}.")
    if unknown := sorted(upload.fields.keys() - set(fields)):
        raise BadOptionError(f"The {form} field {unknown[0][:80]!r} is unknown. Options go in the query string.")
    return upload


def _is_json(media_type: bytes, content: bytes) -> bool:
    if format_of(content) or not content:
        return False
    if media_type.startswith(b"multipart/") or content.startswith(b"--"):
        raise BadUploadError(
            "The body is multipart, but its Content-Type gives no boundary. Let your HTTP library set that header."
        )
    return media_type.endswith(b"json") or JSON_START.match(content) is not None


def _from_json(raw: io.BytesIO) -> Upload:
    with raw:  # closing it frees the text before the photo takes room
        members = {name: value for name, value in read_json(raw.getvalue()).items() if value is not None}
    photos = [UploadedPhoto("", from_base64(members.pop(BASE64_FIELD)))] if BASE64_FIELD in members else []
    return Upload(photos, {name: to_json(value) for name, value in members.items()})


def _from_parts(parts: list[Part]) -> Upload:
    photos, others = [], defaultdict(list)
    for part in parts:
        if part.name == PHOTO_FIELD:
            photos.append(UploadedPhoto(part.filename, part.content.getvalue()))
        else:
            others[part.name].append(part.content.getvalue())
    return Upload(photos, {name: _joined(contents) for name, contents in others.items()})


def _joined(parts: list[bytes]) -> bytes:
    """Generated clients send a JSON list as one part for each item, as OpenAPI prescribes."""
    return parts[0] if len(parts) == 1 else b"[%b]" % b",".join(parts)


def read_field(kind: type[Record], content: bytes, refusal: type[WallscanError], *place: object) -> Record:
    """JSON as a ``kind``. A refusal names the fault's place within ``place``."""
    try:
        record: Record = TypeAdapter(kind).validate_json(content.removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        raise refusal(f"{first_fault(error, *place)}.") from error
    return record


def describe_body(fields: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The ``openapi_extra`` of a route that takes a photo, with the JSON schemas of further fields."""

    def holding(name: str, photo: dict[str, str]) -> dict[str, Any]:
        return {"schema": {"type": "object", "required": [name], "properties": {name: photo, **(fields or {})}}}

    content = {
        "multipart/form-data": holding(PHOTO_FIELD, PHOTO_SCHEMA),
        "application/octet-stream": {"schema": PHOTO_SCHEMA},
        "application/json": holding(BASE64_FIELD, BASE64_SCHEMA),
    }
    return {"requestBody": {"required": True, "content": content}}


def describe_batch(max_photos: int, fields: Mapping[str, Any], required: str = PHOTO_FIELD) -> dict[str, Any]:
    """The same for a route that takes many photos."""
    photos = {"type": "array", "items": PHOTO_SCHEMA, "maxItems": max_photos}
    form = {"type": "object", "required": [required], "properties": {PHOTO_FIELD: photos, **fields}}
    body = {"schema": form, "encoding": {name: {"contentType": "application/json"} for name in fields}}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": body}}}
