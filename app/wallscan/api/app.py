"""Assemble the web application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from wallscan.api import comparisons, downloads, operations, photos, reports, reviews, surveys
from wallscan.api.access import REQUEST_ID, AccessLog
from wallscan.api.guards import require_key
from wallscan.api.openapi import publish_models
from wallscan.api.page import routes
from wallscan.api.page.files import file_routes
from wallscan.api.problems import answer_with_problems
from wallscan.api.service import Service
from wallscan.registry import Registry
from wallscan.settings import Settings


def create_app(settings: Settings | None = None, registry: Registry | None = None) -> FastAPI:
    """Load the models, unless a registry is given, and build the service around them."""
    settings = settings or Settings.from_environment()
    service = Service(settings, registry or settings.load_registry())

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        service.admission.close()

    app = FastAPIOffline(
        title="wallscan",
        version=version("wallscan"),
        summary="Finds cracks, spalls, bugholes and efflorescence in photos of walls.",
        lifespan=lifespan,
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.service = service
    for router in (photos.router, comparisons.router, reviews.router, reports.router, downloads.router):
        app.include_router(router, dependencies=[Depends(require_key)])
    app.include_router(routes.router, dependencies=[Depends(require_key)])
    for router in (surveys.reviewing, surveys.keeping, operations.models, operations.router, file_routes(survey=None)):
        app.include_router(router)
    answer_with_problems(app)
    publish_models(app)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST", "PUT", "DELETE"],
            allow_headers=["Authorization", "X-API-Key", "If-Match", REQUEST_ID],
            expose_headers=["Retry-After", "ETag", REQUEST_ID, *downloads.REPORT_HEADERS],
        )
    app.add_middleware(AccessLog, metrics=service.metrics)
    return app
