"""The server behind ``wallscan review``: the page on one survey, for this machine alone. It loads no model."""

import asyncio
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import Depends, FastAPI

from wallscan.api import surveys
from wallscan.api.guards import refuse_other_hosts, refuse_other_sites
from wallscan.api.page import routes
from wallscan.api.page.files import file_routes
from wallscan.api.problems import answer_with_problems
from wallscan.api.service import Service
from wallscan.errors import WallscanError
from wallscan.settings import Settings
from wallscan.survey.write_up import lags_behind

LOOPBACK = "127.0.0.1"
SURVEY_ID = "open"
QUIET_S = 30  # with no change, before the reports are written again; that slows the page while it lasts


def create_review_app(out: Path, settings: Settings) -> FastAPI:
    """It has no key, whatever the service's settings say, and a second worker for the write-ups."""
    own = {"api_keys": [], "gateway_checks_keys": False, "cors_origins": [], "cpus": max(settings.cpus, 2)}
    service = Service(settings.model_copy(update=own), None, out)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        following = asyncio.create_task(_follow_changes(service))
        yield
        following.cancel()
        service.admission.close()

    app = FastAPI(
        openapi_url=None, dependencies=[Depends(refuse_other_hosts)], lifespan=lifespan, redirect_slashes=False
    )
    app.state.service = service
    app.include_router(file_routes(survey=f"v1/surveys/{SURVEY_ID}"))
    app.include_router(routes.router, dependencies=[Depends(refuse_other_sites)])
    app.include_router(surveys.reviewing)
    answer_with_problems(app)
    return app


async def _follow_changes(service: Service) -> None:
    """Keep the reports up to date, since the process may end without notice. A download tells of any failure."""
    seen = tried = None
    while True:
        with suppress(WallscanError, OSError):
            survey = service.surveys.open(SURVEY_ID)
            if (
                await asyncio.to_thread(lags_behind, survey)
                and seen in (None, survey.revision)
                and tried != survey.revision
            ):
                tried = survey.revision
                await asyncio.shield(surveys.start_writing(service, survey, SURVEY_ID, "pdf"))
            seen = survey.revision
        await asyncio.sleep(QUIET_S)


def serve_review(out: Path, settings: Settings, port: int, announce: Callable[[str], None]) -> None:
    """Serve until Ctrl-C, SIGTERM or the terminal's end, and then return. ``announce`` gets the page's address."""
    server = uvicorn.Server(uvicorn.Config(create_review_app(out, settings), log_level="warning", ws="none"))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, lambda *_: setattr(server, "should_exit", True))
    with socket.create_server((LOOPBACK, port)) as listener, suppress(KeyboardInterrupt):
        announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
        server.run([listener])
