"""The page's files. They hold no data, so they need no key; the calls that the page makes do."""

import base64
import hashlib
import json
import re
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

from wallscan.api.reports import MAX_STORED_PHOTOS
from wallscan.schema.areas import MAX_AREAS, MAX_CORNERS
from wallscan.schema.options import MIN_SCALE_SPAN_PX, Options
from wallscan.vocabulary import INK, Colour, Defect, Geometry

WEB = Path(__file__).parents[2] / "web"
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def file_routes(survey: str | None) -> APIRouter:
    """With the address of a ``survey``, the page shows that, and takes no photos."""
    paths = (path for path in WEB.rglob("*") if path.suffix in MEDIA_TYPES)
    files = {path.relative_to(WEB).as_posix(): path.read_text("utf-8") for path in paths}
    files["served.js"] = _served(survey)
    headers = _headers(files["index.html"])
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def page() -> Response:
        return Response(files["index.html"], headers=headers, media_type="text/html")

    @router.get("/web/{name:path}")
    async def page_file(name: str) -> Response:
        if name not in files or name == "index.html":
            raise HTTPException(404)
        return Response(files[name], headers=headers, media_type=MEDIA_TYPES[Path(name).suffix])

    return router


def _served(survey: str | None) -> str:
    """A module of what Python already knows, so that the scripts do not say it a second time."""
    values = {
        "survey": survey,
        "ink": _css(INK),
        "defects": {
            defect: {
                "name": defect.capitalize(),
                "colour": _css(defect.traits.colour),
                "casing": _css(defect.traits.casing),
                "line": defect.traits.geometry is Geometry.LINE,
            }
            for defect in Defect
        },
        "defaultOptions": Options().model_dump(include={"marker", "crack_rating", "bughole_rating"}),
        "limits": {
            "areas": MAX_AREAS,
            "area_corners": MAX_CORNERS,
            "scale_span_px": MIN_SCALE_SPAN_PX,
            "report_photos": MAX_STORED_PHOTOS,
        },
    }
    return "".join(f"export const {name} = {json.dumps(value)};\n" for name, value in values.items())


def _css(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def _headers(html: str) -> dict[str, str]:
    """The policy admits the page's one inline script by its hash."""
    (script,) = re.findall("<script>(.*)</script>", html)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return {
        "Content-Security-Policy": f"default-src 'none'; script-src 'self' 'sha256-{digest}'; style-src 'self'; "
        "img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-cache",
    }
