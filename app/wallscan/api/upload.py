"""Take the photos out of a request body, multipart or raw, without touching the disk."""

import io
import re
from collections import defaultdict
from collections.abc import AsyncIterable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from wallscan.errors import BadOptionError, BadUploadError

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


@dataclass
class _Part:
    headers: bytearray = field(default_factory=bytearray)
    content: io.BytesIO = field(default_factory=io.BytesIO)

    def option(self, name: bytes) -> str:
        disposition = re.search(rb"(?im)^content-disposition(.*)$", self.headers)
        options = parse_options_header(bytes(disposition[1]) if disposition else b"")[1]
        return options.get(name, b"").decode(errors="replace")


async def _read_parts(body: AsyncIterable[bytes], boundary: bytes, most: int) -> list[_Part]:
    """Starlette's form parser spills to disk, and decodes a photo that has no file name as text."""
    parts: list[_Part] = []
    ended = []

    def begin() -> None:
        if len(parts) == most:
            raise BadUploadError("The multipart body has too many parts. Send fewer photos in one call.")
        parts.append(_Part())

    def add_header(data: bytes, start: int, end: int) -> None:
        parts[-1].headers += data[start:end]

    def add_content(data: bytes, start: int, end: int) -> None:
        parts[-1].content.write(data[start:end])

    try:
        parser = MultipartParser(
            boundary,
            {
                "on_part_begin": begin,
                "on_header_field": add_header,
                "on_header_value": add_header,
                "on_header_end": lambda: add_header(b"\n", 0, 1),
                "on_part_data": add_content,
                "on_end": lambda: ended.append(True),
            },
        )
        async for chunk in body:
            parser.write(chunk)
    except FormParserError as error:
        raise BadUploadError(
            "The multipart body is malformed, or has another boundary than Content-Type says."
        ) from error
    if not ended:
        raise BadUploadError("The multipart body is cut off. Send it again.")
    return parts


async def parse_upload(
    content_type: str, body: AsyncIterable[bytes], max_photos: int, fields: Collection[str], min_photos: int = 1
) -> Upload:
    """Any body that is not multipart is the photo itself, whatever its content type claims."""
    media_type, options = parse_options_header(content_type)
    if not (media_type.lower().startswith(b"multipart/") and options.get(b"boundary")):
        raw = io.BytesIO()
        async for chunk in body:
            raw.write(chunk)
        return Upload([UploadedPhoto("", raw.getvalue())])

    photos, others = [], defaultdict(list)
    for part in await _read_parts(body, options[b"boundary"], max_photos * (1 + len(fields)) + SPARE_PARTS):
        if (name := part.option(b"name")) == PHOTO_FIELD:
            photos.append(UploadedPhoto(part.option(b"filename"), part.content.getvalue()))
        else:
            others[name].append(part.content.getvalue())
    if len(photos) < min_photos:
        raise BadUploadError(
            f"No photo was sent. Put it in the multipart field `{PHOTO_FIELD}`, or send it as the body."
        )
    if len(photos) > max_photos:
        raise BadUploadError(f"{len(photos)} photos were sent; this call takes {max_photos}.")
    if unknown := sorted(others.keys() - set(fields)):
        raise BadOptionError(f"The multipart field {unknown[0][:80]!r} is unknown. Options go in the query string.")
    return Upload(photos, {name: _joined(parts) for name, parts in others.items()})


def _joined(parts: list[bytes]) -> bytes:
    """Generated clients send a JSON list as one part for each item, as OpenAPI prescribes."""
    return parts[0] if len(parts) == 1 else b"[%b]" % b",".join(parts)


def describe_body(fields: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The ``openapi_extra`` of a route that takes a photo, with the JSON schemas of further multipart fields."""
    form = {"type": "object", "required": [PHOTO_FIELD], "properties": {PHOTO_FIELD: PHOTO_SCHEMA, **(fields or {})}}
    content = {"multipart/form-data": {"schema": form}, "application/octet-stream": {"schema": PHOTO_SCHEMA}}
    return {"requestBody": {"required": True, "content": content}}


def describe_batch(max_photos: int, fields: Mapping[str, Any], required: str = PHOTO_FIELD) -> dict[str, Any]:
    """The same for a route that takes many photos."""
    photos = {"type": "array", "items": PHOTO_SCHEMA, "maxItems": max_photos}
    form = {"type": "object", "required": [required], "properties": {PHOTO_FIELD: photos, **fields}}
    body = {"schema": form, "encoding": {name: {"contentType": "application/json"} for name in fields}}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": body}}}
