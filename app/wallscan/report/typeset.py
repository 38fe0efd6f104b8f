"""Turn one of this package's Typst templates into a PDF."""

import base64
import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import typst

FONT_PACKAGES = ("manimgx_fonts", "manimgx_fonts_cjk")  # Noto Sans, for the scripts in living use


@cache
def _fonts() -> typst.Fonts:
    """The machine's own fonts are left out, so that a document is the same wherever it is made."""
    return typst.Fonts(include_system_fonts=False, font_paths=[str(files(package)) for package in FONT_PACKAGES])


def svg_picture(jpeg: bytes, width: int, height: int) -> bytes:
    """Typst takes only text from memory. Wrapped in SVG, a photo gets in without being written to disk."""
    size = f'width="{width}" height="{height}"'
    picture = f'<image {size} href="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{picture}</svg>'.encode()


def typeset(template: str, content: Mapping[str, Any], pictures: Mapping[str, bytes] | None = None) -> bytes:
    """``content`` reaches the template as JSON, so users' text is never read as markup."""
    sources = {
        "main.typ": (Path(__file__).parent / f"{template}.typ").read_bytes(),
        **{path.name: path.read_bytes() for path in Path(__file__).parent.glob("*.typ")},  # for its imports
        "content.json": json.dumps(content, ensure_ascii=False).encode(errors="replace"),
        **(pictures or {}),
    }
    return typst.compile(sources, font_paths=_fonts())  # type: ignore[call-overload, no-any-return]
