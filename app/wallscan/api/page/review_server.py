"""The server behind ``wallscan review``: the page on one survey, for this machine alone. It loads no model."""

import signal
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Request

from wallscan.api.page import survey
from wallscan.api.page.files import file_routes
from wallscan.api.problems import answer_with_problems

LOOPBACK = "127.0.0.1"


async def _refuse_other_hosts(request: Request) -> None:
    """A site can point its own name at this machine, and its scripts would then count as the page's."""
    if request.headers.get("host", "").rsplit(":", 1)[0] not in (LOOPBACK, "localhost"):
        raise HTTPException(403, f"Open this page at {LOOPBACK}")


async def _refuse_other_sites(request: Request) -> None:
    """Any site that is open in the same browser can send requests here. The browser says where they come from."""
    own = f"http://{request.headers['host']}"
    origin, site = request.headers.get("origin", own), request.headers.get("sec-fetch-site", "none")
    if origin != own or site not in ("none", "same-origin"):
        raise HTTPException(403, "Only the review's own page may use the survey")


def create_review_app(opened: survey.OpenSurvey) -> FastAPI:
    app = FastAPI(openapi_url=None, dependencies=[Depends(_refuse_other_hosts)])
    app.state.survey = opened
    app.include_router(file_routes(survey=True))
    app.include_router(survey.router, dependencies=[Depends(_refuse_other_sites)])
    answer_with_problems(app)
    return app


def serve_review(opened: survey.OpenSurvey, port: int, announce: Callable[[str], None]) -> None:
    """Serve until Ctrl-C or SIGTERM, and then return. ``announce`` gets the page's address."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with socket.create_server((LOOPBACK, port)) as listener, suppress(KeyboardInterrupt):
        announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
        uvicorn.Server(uvicorn.Config(create_review_app(opened), log_level="warning", ws="none")).run([listener])
