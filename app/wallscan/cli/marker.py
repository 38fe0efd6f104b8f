"""``wallscan marker``"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from wallscan.storage.whole import write_whole

app = typer.Typer()


@app.command()
def marker(
    out: Annotated[Path, typer.Option("--out", "-o", dir_okay=False)] = Path("wallscan-marker.pdf"),
    paper: Annotated[Literal["a4", "letter"], typer.Option(case_sensitive=False)] = "a4",
) -> None:
    """Write the card that gives a photo its scale, as a PDF to print."""
    from wallscan.report.marker_sheet import marker_pdf

    if out.suffix.lower() != ".pdf":
        raise typer.BadParameter("The name must end in .pdf.", param_hint="--out")
    write_whole(out, marker_pdf(paper))
    typer.echo(f"Wrote {out}. Print it at 100%, and check that its ruler measures 100 mm.")
