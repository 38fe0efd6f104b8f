"""One photo's answer as a table for the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table

from wallscan.answer import DefectAnswer, Inspection
from wallscan.survey.summary import verdict


def print_findings(name: str, answer: Inspection, overlay: str | None) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(f"{name}: {verdict(answer)}", style="bold", soft_wrap=True)
    if answer.labels:
        table = Table("Defect", "Count", "Size", "Probability", box=box.SIMPLE_HEAD, show_edge=False)
        if answer.scale:
            table.add_column("Rating")
        for defect in answer.labels:
            found = answer.defects[defect]
            rating = [f"{found.rating.text} ({found.rating.scale})"] if found.rating else []
            table.add_row(defect, str(len(found.regions)), _size(found), f"{found.probability:.2f}", *rating)
        console.print(table)
    for note in (answer.quality.advice, answer.labels and answer.scale_note, overlay and f"Overlay: {overlay}"):
        if note:
            console.print(f" {note}", soft_wrap=True)


def _size(found: DefectAnswer) -> str:
    if found.length_mm is not None:
        bounds = [region.width_under_mm or 0 for region in found.regions]
        width = f"under {max(bounds):.2f}" if all(bounds) else f"up to {found.max_width_mm:.2f}"
        return f"{found.length_mm:.0f} mm long, {width} mm wide"
    if found.length_px is not None:
        return f"{found.length_px:.0f} px long, up to {found.max_width_px:.1f} px wide"
    across = f"{found.largest_diameter_px or 0:.0f} px"
    if found.largest_diameter_mm is not None:
        across = f"{found.largest_diameter_mm:.1f} mm"
    return f"{found.area_ratio:.2%} of the photo, up to {across} across"
