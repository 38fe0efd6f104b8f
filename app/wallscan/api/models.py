"""The calls that describe the loaded models."""

from fastapi import APIRouter

from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService
from wallscan.schema.catalogue import Catalogue
from wallscan.schema.manifest import Manifest

router = APIRouter(tags=["models"], responses=describe_problems(401))


@router.get("/v1/models")
async def list_models(service: CurrentService) -> Catalogue:
    """What is loaded, and the default for each task."""
    models = [model.manifest for model in service.registry.models]
    defaults = {task: model.manifest for task, model in service.registry.defaults.items()}
    return Catalogue.model_validate({"models": models, "defaults": defaults}, from_attributes=True)


@router.get("/v1/models/{name}/{version}", responses=describe_problems(404, 422))
async def show_model(name: str, version: str, service: CurrentService) -> Manifest:
    """One model's manifest: its parameters, training data and validation figures."""
    return service.registry.find(f"{name}:{version}").manifest
