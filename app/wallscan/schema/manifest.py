"""The model folder: ``<name>/<version>/`` with ``manifest.json``, weights and ``card.md``."""

import hashlib
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError

from wallscan.errors import BadModelError
from wallscan.schema.answer import AnyDefect, ModelRef
from wallscan.vocabulary import Defect, Label, Task

MANIFEST_FILE = "manifest.json"
CARD_FILE = "card.md"

PlainName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9._-]*$")]
Version = Annotated[str, StringConstraints(pattern=r"^\d+\.\d+\.\d+$")]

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


class DataSource(BaseModel, frozen=True):
    name: str
    photos: int
    credit: str = ""
    licence: str = ""


class Manifest(BaseModel, frozen=True):
    """All that is known of one version of one model."""

    format_version: Literal[1, 2] = Field(default=2, description="They differ only in a network's parameters.")
    name: PlainName
    version: Version
    tasks: list[Task]
    defects: list[Defect] = Field(
        default_factory=lambda fields: [defect for task in fields["tasks"] for defect in task.defects],
        description="Every defect that the model knows; by default those of its tasks.",
    )
    labels: list[Label]
    extractor: PlainName = Field(description="The method.")
    parameters: dict[str, Any] = Field(description="Of the extractor and the learner.")
    thresholds: dict[str, float]
    files: dict[PlainName, str] = Field(default={}, description="SHA-256 of each weights file.")
    training_command: str = ""
    sources: list[DataSource] = []
    validation: dict[str, float] = Field(default={}, description="Figures on photos left out of the fit.")


def version_key(version: str) -> tuple[int, ...]:
    """Sorts 1.10.0 after 1.9.0."""
    return tuple(int(part) for part in version.split("."))


def newest_version(model: Path) -> Path:
    """Among the folders of one model. Hidden ones are unfinished writes."""
    return max(model.glob("[!.]*"), key=lambda folder: version_key(folder.name))


def read_model(folder: Path) -> tuple[Manifest, dict[str, bytes]]:
    """Read a folder's manifest and weights files, each checked against its checksum."""
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST_FILE).read_bytes())
        files = {name: (folder / name).read_bytes() for name in manifest.files}
    except (OSError, ValidationError) as error:
        raise BadModelError(f"The model in {folder} cannot be read: {error}") from error
    if (folder.parent.name, folder.name) != (manifest.name, manifest.version):
        raise BadModelError(f"The model in {folder} belongs in a folder {manifest.name}/{manifest.version}.")
    for name, content in files.items():
        if hashlib.sha256(content).hexdigest() != manifest.files[name]:
            raise BadModelError(f"{folder / name} does not match its checksum. Restore the folder from a copy.")
    return manifest, files


def write_model(root: Path, manifest: Manifest, files: Mapping[str, bytes], card: str) -> Path:
    """Write a new version under ``root``: whole or not at all, and never over an existing one."""
    folder = root / manifest.name / manifest.version
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    described = manifest.model_copy(update={"files": checksums}).model_dump_json(indent=2) + "\n"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        draft = Path(scratch) / manifest.version
        draft.mkdir()
        for name, content in {**files, MANIFEST_FILE: described.encode(), CARD_FILE: card.encode()}.items():
            (draft / name).write_bytes(content)
        try:
            draft.rename(folder)  # fails on a folder that holds anything
        except OSError as error:
            raise BadModelError(f"{folder} already exists. Choose another version.") from error
    return folder
