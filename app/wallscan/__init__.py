"""Find cracks, spalls, bugholes and efflorescence in photos of walls."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wallscan.client import AsyncClient, Client, ServiceError
    from wallscan.errors import WallscanError
    from wallscan.inspector import Inspector
    from wallscan.review import apply_review
    from wallscan.schema.answer import Classification, Inspection
    from wallscan.schema.comparison import Comparison
    from wallscan.schema.options import Options
    from wallscan.schema.review import Review

__all__ = [
    "AsyncClient",
    "Classification",
    "Client",
    "Comparison",
    "Inspection",
    "Inspector",
    "Options",
    "Review",
    "ServiceError",
    "WallscanError",
    "apply_review",
]

# Each name is imported on first use, so that a client loads no OpenCV and `wallscan --help` is quick.
_MODULES = {
    "AsyncClient": "client",
    "Classification": "schema.answer",
    "Client": "client",
    "Comparison": "schema.comparison",
    "Inspection": "schema.answer",
    "Inspector": "inspector",
    "Options": "schema.options",
    "Review": "schema.review",
    "ServiceError": "client",
    "WallscanError": "errors",
    "apply_review": "review",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'wallscan' has no attribute {name!r}")
    return getattr(import_module(f"wallscan.{_MODULES[name]}"), name)
