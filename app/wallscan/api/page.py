"""The inspector's page. It holds no data, so it needs no key; the calls that it makes do."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

router = APIRouter(include_in_schema=False)

MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
FILES = {path.name: path for path in (Path(__file__).parents[1] / "web").iterdir() if path.suffix in MEDIA_TYPES}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


@router.get("/")
def page() -> Response:
    return page_file("index.html")


@router.get("/web/{name}")
def page_file(name: str) -> Response:
    if name not in FILES:
        raise HTTPException(404)
    return Response(FILES[name].read_bytes(), headers=HEADERS, media_type=MEDIA_TYPES[FILES[name].suffix])
