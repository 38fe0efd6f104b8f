"""Probes and metrics."""

from fastapi import APIRouter, Depends
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from wallscan.api.guards import require_key
from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService

router = APIRouter(tags=["operations"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz")
async def ready() -> dict[str, str]:
    """Every model is checked and warm; the port does not open before. A full queue is still ready."""
    return {"status": "ready"}


@router.get(
    "/metrics", response_class=PlainTextResponse, dependencies=[Depends(require_key)], responses=describe_problems(401)
)
async def metrics(service: CurrentService) -> PlainTextResponse:
    """Prometheus metrics for each route and model."""
    return PlainTextResponse(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
