"""One photo's answer as a table for the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table

from wallscan.schema.answer import Inspection
from wallscan.wording import quantity, summary


def print_findings(name: str, answer: Inspection, overlay: str | None) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(f"{name}: {summary(answer)}", style="bold", soft_wrap=True)
    if answer.labels:
        table = Table("Defect", "Count", "Size", "Probability", box=box.SIMPLE_HEAD, show_edge=False)
        if answer.scale:
            table.add_column("Rating")
        for defect in answer.labels:
            found = answer.defects[defect]
            rating = [f"{found.rating.text} ({found.rating.scale})"] if found.rating else []
            table.add_row(defect, str(len(found.regions)), quantity(defect, found), f"{found.probability:.2f}", *rating)
        console.print(table)
    for note in (answer.quality.advice, answer.labels and answer.scale_note, overlay and f"Overlay: {overlay}"):
        if note:
            console.print(f" {note}", soft_wrap=True)
