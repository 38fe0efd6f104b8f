"""``wallscan reproduce``."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wallscan.cli.train import Data, Labels
from wallscan.errors import BadOptionError

if TYPE_CHECKING:
    from wallscan.training.datasets.dataset import Sample

app = typer.Typer()
papers = typer.Typer(no_args_is_help=True, help="Repeat a paper's experiments, with its figures beside ours.")
app.add_typer(papers, name="reproduce")

OUT = Path("reproduction")
Out = Annotated[Path, typer.Option(file_okay=False, help="Tables and plots go into a folder below this one.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="The same seed gives the same results wherever they run.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Local processes.", show_default="all cores")]


@papers.command()
def crack_spall(
    data: Data,
    out: Out = OUT,
    splits: Annotated[int, typer.Option(min=2, help="Random splits of 90/10.")] = 20,
    label: Labels = None,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    jobs: Jobs = None,
) -> None:
    """Six classifiers on photos that are labelled with the paper's five classes."""
    with _experiment(out / "crack-spall", scheduler, jobs) as folder:
        from wallscan.training.reproduce.crack_spall import reproduce

        reproduce(_photos(data, label), folder, seed, splits)


@papers.command()
def bughole(
    table: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The paper's CSV of 108 features.")],
    out: Out = OUT,
    rounds: Annotated[int, typer.Option(min=1, help="Rounds of selection in the first division.")] = 10_000,
    divisions: Annotated[int, typer.Option(min=1, help="Repeated divisions of 90/10.")] = 20,
    division_rounds: Annotated[int, typer.Option(min=1, help="Rounds in each of those; the paper has 10,000.")] = 50,
    members: Annotated[int, typer.Option(min=1, help="Of each ensemble; the paper has 1,000.")] = 10,
    evaluations: Annotated[int, typer.Option(min=8, help="SVMs that each L-SHADE search tries.")] = 32,
    stock: Annotated[bool, typer.Option("--stock", help="Do not shorten the tree and the perceptron.")] = False,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    jobs: Jobs = None,
) -> None:
    """Variable selection and the ensemble. Run the same command again to resume after a kill."""
    with _experiment(out / "bughole", scheduler, jobs) as folder:
        from wallscan.training.reproduce.bughole import Effort, reproduce
        from wallscan.training.reproduce.feature_table import read_feature_table

        effort = Effort(rounds, divisions, division_rounds, members, evaluations, stock)
        reproduce(*read_feature_table(table), folder, seed, effort)


@papers.command()
def efflorescence(
    data: Data, out: Out = OUT, label: Labels = None, seed: Seed = 0, scheduler: Scheduler = None, jobs: Jobs = None
) -> None:
    """Three colour classifiers, fitted to marks drawn from each photo's mask."""
    with _experiment(out / "efflorescence", scheduler, jobs) as folder:
        from wallscan.training.reproduce.efflorescence import reproduce

        reproduce(_photos(data, label), folder, seed)


@contextmanager
def _experiment(folder: Path, scheduler: str | None, jobs: int | None) -> Iterator[Path]:
    from wallscan.training.reproduce.cluster import workers

    try:
        with workers(scheduler, jobs or -1):
            yield folder
    except ModuleNotFoundError as error:
        extras = "`reproduce` and `dask` extras" if scheduler else "`reproduce` extra"
        raise BadOptionError(f"This command needs {error.name}. Install wallscan's {extras}.") from error
    typer.echo(f"Wrote {folder / 'results.md'}")


def _photos(data: Path, label: list[str] | None) -> "list[Sample]":
    """All of them, as the papers make their own splits. Full paths let a cluster's workers find them."""
    from wallscan.training.datasets.intake import load_dataset
    from wallscan.training.datasets.labels import parse_aliases

    dataset = load_dataset(data.resolve(), parse_aliases(label or ()))
    return dataset.train + dataset.val + dataset.test
