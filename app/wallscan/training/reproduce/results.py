"""An experiment's output folder: a CSV file per table, a PNG per plot, and one page that shows them all."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wallscan.storage.whole import write_whole

PAGE = "results.md"

Cell = str | int | float | None


class Results:
    def __init__(self, folder: Path, title: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self._parts = [f"# {title}"]

    def note(self, text: str) -> None:
        self._parts.append(text)
        write_whole(self.folder / PAGE, ("\n\n".join(self._parts) + "\n").encode())

    def table(self, name: str, title: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        cells = [[_text(cell) for cell in row] for row in rows]
        text = io.StringIO()
        csv.writer(text).writerows([header, *cells])
        write_whole(self.folder / f"{name}.csv", text.getvalue().encode())
        lines = [header, ["---"] * len(header), *cells]
        self.note(f"## {title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines))

    @contextmanager
    def plot(self, name: str, title: str, xlabel: str, ylabel: str) -> Iterator[Axes]:
        figure = Figure(figsize=(8, 4.5), layout="constrained")
        axes = figure.subplots()
        yield axes
        axes.set(title=title, xlabel=xlabel, ylabel=ylabel)
        if axes.get_legend_handles_labels()[0]:
            axes.legend()
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=110)
        write_whole(self.folder / f"{name}.png", picture.getvalue())
        self.note(f"![{title}]({name}.png)")


def _text(cell: Cell) -> str:
    return "" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else str(cell)
