"""``wallscan train``."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

Data = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The folder of labelled photos.")]
Labels = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=MEANING", help="What one of your labels means, as in Riss=crack or stain=ignore."),
]


@app.command()
def train(
    method: Annotated[str, typer.Argument(help="A shipped model's name, such as wallnet or steerable-lssvm.")],
    data: Data,
    out: Annotated[Path, typer.Option(file_okay=False, help="Your models folder.")],
    name: Annotated[str | None, typer.Option(help="The new model's name.", show_default="my-METHOD")] = None,
    version: Annotated[str | None, typer.Option(help="Such as 1.0.0.", show_default="the next free one")] = None,
    label: Labels = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the split and the fit.")] = 0,
    workspace: Annotated[
        Path | None, typer.Option(file_okay=False, help="Keep unfinished work here, and leave it afterwards.")
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Train wallnet anew, not from the shipped weights.")
    ] = False,
    not_walls: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Photos that show no wall, for wallnet to turn away."),
    ] = None,
    leave_out: Annotated[list[str] | None, typer.Option(metavar="SOURCE", help="Do not use this source.")] = None,
    threads: Annotated[int | None, typer.Option(min=1, show_default="all cores")] = None,
) -> None:
    """Fit a model to labelled photos. Run the same command again to resume after a kill."""
    import joblib

    from wallscan.schema.manifest import read_model
    from wallscan.training.fitting import run

    folder = run.train(
        run.Order(
            method=method,
            data=data,
            out=out,
            name=name,
            version=version,
            seed=seed,
            workspace=workspace,
            from_scratch=from_scratch,
            not_walls=not_walls,
            leave_out=tuple(leave_out or ()),
            labels=tuple(label or ()),
            threads=threads or joblib.cpu_count(),
        )
    )
    for figure, value in read_model(folder)[0].validation.items():
        typer.echo(f"{figure:32} {value:.3f}")
    typer.echo(f"Wrote {folder}")
