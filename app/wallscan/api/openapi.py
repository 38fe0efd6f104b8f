"""Describe in OpenAPI the bodies that routes read themselves, so that a generated client has types for them."""

from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

DEFINITIONS = "$defs"


def schema_of(kind: Any, description: str) -> dict[str, Any]:
    """The JSON schema of a field or a reply. ``publish_models`` gives the models that it refers to their place."""
    inputs: Any = [(kind, "validation", TypeAdapter(kind))]
    schemas, definitions = TypeAdapter.json_schemas(inputs, ref_template="#/components/schemas/{model}")
    return schemas[kind, "validation"] | definitions | {"description": description}


def publish_models(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        _move_definitions(document["paths"], document["components"]["schemas"])
        return document

    app.openapi = openapi  # type: ignore[method-assign]


def _move_definitions(node: object, components: dict[str, Any]) -> None:
    if isinstance(node, dict):
        for name, schema in node.pop(DEFINITIONS, {}).items():
            components.setdefault(name, schema)
        for child in node.values():
            _move_definitions(child, components)
