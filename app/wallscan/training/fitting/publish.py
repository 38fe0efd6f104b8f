"""Turn a fitted model and its figures into a version folder with its card."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from wallscan.schema.manifest import DataSource, Manifest, write_model
from wallscan.training.evaluation.scorecard import MEANINGS
from wallscan.training.fitting.fitted import Fitted


def publish(
    root: Path, fitted: Fitted, figures: Mapping[str, float], sources: Sequence[DataSource], command: str
) -> Path:
    """Write ``root/<name>/<version>``. ``figures`` are a Scorecard's, on photos left out of the fit."""
    manifest = fitted.manifest.model_copy(
        update={"validation": dict(figures), "sources": list(sources), "training_command": command}
    )
    return write_model(root, manifest, fitted.files, model_card(manifest, fitted.summary))


def model_card(manifest: Manifest, summary: str) -> str:
    figures = [
        (f"`{name}`", f"{value:.3f}", MEANINGS.get(name.partition(".")[2], ""))
        for name, value in manifest.validation.items()
    ]
    sources = [
        (source.name, str(source.photos), source.credit or "not given", source.licence or "not given")
        for source in manifest.sources
    ]
    parts = [
        f"# {manifest.name} {manifest.version}",
        summary.strip(),
        "## Figures",
        "Measured on the validation photos, which were left out of the fit but may have guided its settings. "
        "A figure is the mean over sources unless it says that they are pooled.",
        _table(("Figure", "Value", "Meaning"), figures),
        "## Training photos",
        "The weights carry the terms of these sources.",
        _table(("Source", "Photos", "Credit", "Licence"), sources),
    ]
    if any(cell.endswith("*") for source in sources for cell in source):
        parts.append(r"\* Taken second-hand, not read at the source.")
    if manifest.training_command:
        parts += ["## Command", f"```sh\n{manifest.training_command}\n```"]
    return "\n\n".join(parts) + "\n"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(_cell(cell) for cell in line) + " |" for line in lines)


def _cell(text: str) -> str:
    return " ".join(text.split()).translate({ord(mark): f"\\{mark}" for mark in "|*<["})
