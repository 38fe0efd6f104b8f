"""``wallscan marker``"""

from pathlib import Path
from typing import Annotated, Literal

import typer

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
    out.write_bytes(marker_pdf(paper))
    typer.echo(f"Wrote {out}. Print it at 100%, and check that its ruler measures 100 mm.")
