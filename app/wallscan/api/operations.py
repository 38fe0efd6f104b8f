"""What operators ask: probes, metrics, and the models that are loaded."""

from fastapi import APIRouter, Depends
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from wallscan.api.guards import require_key
from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService
from wallscan.schema.manifest import Catalogue, Manifest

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


models = APIRouter(tags=["models"], dependencies=[Depends(require_key)], responses=describe_problems(401))


@models.get("/v1/models")
async def list_models(service: CurrentService) -> Catalogue:
    """What is loaded, and the default for each task."""
    loaded = [model.manifest for model in service.registry.models]
    defaults = {task: model.manifest for task, model in service.registry.defaults.items()}
    return Catalogue.model_validate({"models": loaded, "defaults": defaults}, from_attributes=True)


@models.get("/v1/models/{name}/{version}", responses=describe_problems(404, 422))
async def show_model(name: str, version: str, service: CurrentService) -> Manifest:
    """One model's manifest: its parameters, training data and validation figures."""
    return service.registry.find(f"{name}:{version}").manifest
