"""Choose a new model's name and version, so that it takes the place of nothing."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from wallscan.errors import BadOptionError
from wallscan.registry import SHIPPED_MODELS
from wallscan.schema.manifest import PlainName, Version, version_key


def choose_name(root: Path, method: str, name: str | None) -> str:
    """A name's newest version answers to that name, so a shipped name is for the shipped folder alone."""
    is_shipped = root.resolve() == SHIPPED_MODELS.resolve()
    if name is None:
        return method if is_shipped else f"my-{method}"
    if not _is_valid(PlainName, name):
        raise BadOptionError(f"{name!r} cannot name a model. Use a-z, 0-9 and dashes, as in north-wing.")
    if not is_shipped and (SHIPPED_MODELS / name).exists():
        raise BadOptionError(f"{name} is a shipped model, and yours would replace it. Choose another --name.")
    return name


def choose_version(root: Path, name: str, version: str | None) -> str:
    """By default the next minor version."""
    taken = [path.name for path in (root / name).glob("*") if _is_valid(Version, path.name)]
    if version is None:
        major, minor, _ = max(map(version_key, taken), default=(1, -1, 0))
        return f"{major}.{minor + 1}.0"
    if not _is_valid(Version, version):
        raise BadOptionError(f"{version!r} is not a version. Give three numbers, as in 1.0.0.")
    if version in taken:
        raise BadOptionError(f"{root / name / version} already exists. Choose another --version, or give none.")
    return version


def _is_valid(kind: Any, text: str) -> bool:
    try:
        TypeAdapter(kind).validate_python(text)
    except ValidationError:
        return False
    return True
