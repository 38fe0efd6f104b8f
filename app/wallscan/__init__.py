"""Find cracks, spalls, bugholes and efflorescence in photos of walls."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wallscan.client import AsyncClient, Client, ServiceError
    from wallscan.errors import WallscanError
    from wallscan.inspector import Inspector
    from wallscan.schema.answer import Classification, Inspection
    from wallscan.schema.options import Options

__all__ = [
    "AsyncClient",
    "Classification",
    "Client",
    "Inspection",
    "Inspector",
    "Options",
    "ServiceError",
    "WallscanError",
]

# Each name is imported on first use, so that a client loads no OpenCV and `wallscan --help` is quick.
_MODULES = {
    "AsyncClient": "client",
    "Classification": "schema.answer",
    "Client": "client",
    "Inspection": "schema.answer",
    "Inspector": "inspector",
    "Options": "schema.options",
    "ServiceError": "client",
    "WallscanError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'wallscan' has no attribute {name!r}")
    return getattr(import_module(f"wallscan.{_MODULES[name]}"), name)
