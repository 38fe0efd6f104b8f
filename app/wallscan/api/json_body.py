"""Read a photo that is sent as base64 inside JSON, for workflow tools that cannot send a file."""

import binascii
import codecs
import re
from typing import Any

from pydantic_core import from_json

from wallscan.errors import BadUploadError

BASE64_FIELD = "photo_base64"
BASE64_SCHEMA = {"type": "string", "description": "The photo's file in base64, alone or as a `data:` URL."}
JSON_START = re.compile(rb"(\xef\xbb\xbf)?\s*[{\[]")
DATA_URL = re.compile(r"^data:[^,]{0,200};base64,")
FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def read_json(content: bytes) -> dict[str, Any]:
    try:
        members = from_json(content.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise BadUploadError(f"The body is not valid JSON ({error}).") from error
    if not isinstance(members, dict):
        raise BadUploadError(f'The JSON body must be an object, such as {{"{BASE64_FIELD}": "..."}}.')
    return members


def from_base64(text: object) -> bytes:
    """In either alphabet, with or without line breaks and padding. Any other character is refused, not skipped."""
    if not isinstance(text, str):
        raise BadUploadError(f"`{BASE64_FIELD}` in the JSON body must be a string.")
    digits = DATA_URL.sub("", text, 1).encode().translate(FROM_URL_SAFE, b"= \t\r\n")
    del text
    try:
        return binascii.a2b_base64(digits + b"=" * (-len(digits) % 4), strict_mode=True)
    except binascii.Error as error:
        raise BadUploadError(f"`{BASE64_FIELD}` is not base64 ({error}). wallscan fetches no URL or path.") from error
