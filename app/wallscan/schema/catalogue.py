"""The list of loaded models, as the API gives it."""

from typing import Annotated, TypeAlias

from pydantic import BaseModel, BeforeValidator, Field

from wallscan.schema.answer import AnyDefect, ModelRef
from wallscan.vocabulary import Task

AnyTask: TypeAlias = Annotated[Task, BeforeValidator(Task.read)]


class ListedModel(ModelRef):
    tasks: list[AnyTask]
    defects: list[AnyDefect] = Field(
        default=[], description="Those of its tasks, and any others that `/v1/inspect` reports."
    )
    validation: dict[str, float]


class Catalogue(BaseModel):
    models: list[ListedModel]
    defaults: dict[AnyTask, ModelRef]
