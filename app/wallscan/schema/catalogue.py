"""The list of loaded models, as the API gives it."""

from pydantic import BaseModel

from wallscan.schema.answer import ModelRef
from wallscan.vocabulary import Task


class ListedModel(ModelRef):
    tasks: list[Task]
    validation: dict[str, float]


class Catalogue(BaseModel):
    models: list[ListedModel]
    defaults: dict[Task, ModelRef]
