"""Read a multipart body into memory. Starlette's parser spills to disk, and decodes a nameless photo as text."""

import io
import re
from collections.abc import AsyncIterable
from dataclasses import dataclass, field
from email.policy import default as mail
from urllib.parse import unquote

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from wallscan.errors import BadUploadError

LONGEST_ENCODED_NAME = 2048


@dataclass
class Part:
    headers: bytearray = field(default_factory=bytearray)
    content: io.BytesIO = field(default_factory=io.BytesIO)

    @property
    def name(self) -> str:
        return self._option(b"name")

    @property
    def filename(self) -> str:
        """.NET and PowerShell write a name outside ASCII as mail does (RFC 2047), or as ``filename*`` (RFC 8187)."""
        if extended := re.search(rb"(?i);\s*filename\*=\"?(utf-8|iso-8859-1)'[\w-]*'([^;\"\s]+)", self._disposition):
            return unquote(bytes(extended[2]), extended[1].decode())
        name = self._option(b"filename")
        return str(mail.header_factory("filename", name[:LONGEST_ENCODED_NAME])) if name.startswith("=?") else name

    @property
    def _disposition(self) -> bytes:
        found = re.search(rb"(?im)^content-disposition(.*)$", self.headers)
        return bytes(found[1]) if found else b""

    def _option(self, name: bytes) -> str:
        return parse_options_header(self._disposition)[1].get(name, b"").decode(errors="replace")


async def read_parts(body: AsyncIterable[bytes], boundary: bytes, most: int) -> list[Part]:
    parts: list[Part] = []
    ended = []

    def begin() -> None:
        if len(parts) == most:
            raise BadUploadError("The multipart body has too many parts. Send fewer photos in one call.")
        parts.append(Part())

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
