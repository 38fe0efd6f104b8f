"""Turn one of this package's Typst templates into a PDF."""

import base64
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import typst

from wallscan.arrays import RgbImage
from wallscan.overlay.drawing import encode_jpeg

FOLDER = Path(__file__).parent
LAST_LATIN = "\xff"  # Typst's own fonts have every character up to here
UNASSIGNED = "\u0378"
NO_FONT = (
    "No installed font has some of this document's characters, so their code points stand for them, as in {}. "
    "Install the Noto fonts, and make the document again."
)


@cache
def _fonts() -> typst.Fonts:
    """The machine's, and the few that Typst holds."""
    return typst.Fonts()


class Pictures(dict[str, bytes]):
    """The pictures of a PDF. They are kept as JPEG, so that a long report takes little memory."""

    def keep(self, rgb: RgbImage) -> str:
        """The name that a template shows it by."""
        # Typst takes only text from memory. Wrapped in SVG, a photo gets in without being written to disk.
        name, size = f"{len(self)}.svg", f'width="{rgb.shape[1]}" height="{rgb.shape[0]}"'
        picture = f'<image {size} href="data:image/jpeg;base64,{base64.b64encode(encode_jpeg(rgb)).decode()}"/>'
        self[name] = f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{picture}</svg>'.encode()
        return name


def typeset(template: str, content: Mapping[str, Any], pictures: Mapping[str, bytes] | None = None) -> bytes:
    """``content`` reaches the template as JSON, so users' text is never read as markup."""
    text = json.dumps(content, ensure_ascii=False)
    spelt = {ord(character): f"[U+{ord(character):04X}]" for character in _without_glyph(text)}
    notice = NO_FONT.format(min(spelt.values())) if spelt else ""
    pdf: bytes = _compile(template, text.translate(spelt), pictures or {}, sys_inputs={"notice": notice})
    return pdf


def _without_glyph(text: str) -> list[str]:
    """Typst draws the same empty box for each, and says nothing. So set each on a page, and compare with that box."""
    characters = [each for each in set(text) if each > LAST_LATIN and not each.isspace()]
    if not characters:
        return []
    box, *pages = _compile("glyphs", json.dumps([UNASSIGNED, *characters], ensure_ascii=False), {}, format="svg")
    return [character for character, page in zip(characters, pages, strict=True) if page == box]


def _compile(template: str, content: str, pictures: Mapping[str, bytes], **options: Any) -> Any:
    sources = {
        "main.typ": (FOLDER / f"{template}.typ").read_bytes(),
        **{path.name: path.read_bytes() for path in FOLDER.glob("*.typ")},  # for its imports
        "content.json": content.encode(errors="replace"),
        **pictures,
    }
    return typst.compile(sources, font_paths=_fonts(), **options)  # type: ignore[call-overload]
