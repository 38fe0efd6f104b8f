"""``wallscan evaluate``."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from wallscan.cli.models import ModelsDirs, settings_with
from wallscan.cli.train import Data, Labels
from wallscan.storage.whole import write_whole

app = typer.Typer()


class Split(StrEnum):
    TRAIN = "train"
    VAL = "val"
    TEST = "test"
    ALL = "all"


@app.command()
def evaluate(
    data: Data,
    model: Annotated[
        list[str] | None, typer.Option(help="name or name:version; give it once per model.", show_default="all")
    ] = None,
    models_dir: ModelsDirs = None,
    out: Annotated[Path, typer.Option(dir_okay=False, help="The page to write.")] = Path("evaluation.html"),
    split: Annotated[Split | None, typer.Option(show_default="test or val; all of a new, unsplit folder")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The seed of `wallscan train`, to get its split.")] = 0,
    label: Labels = None,
) -> None:
    """Compare models on labelled photos. Writes one HTML page, and prints the figures as JSON."""
    from wallscan.progress import say
    from wallscan.training.datasets.intake import load_dataset
    from wallscan.training.datasets.labels import parse_aliases
    from wallscan.training.evaluation.comparison import compare

    registry = settings_with(models_dir).load_registry()
    models = [registry.find(name) for name in model] if model else registry.models
    out.parent.mkdir(parents=True, exist_ok=True)
    comparison = compare(models, load_dataset(data, parse_aliases(label or ()), seed), data, split)
    write_whole(out, comparison.page().encode())
    typer.echo(json.dumps(comparison.figures(), indent=2))
    for message in (*comparison.cautions, f"Wrote {out}"):
        say(message)
