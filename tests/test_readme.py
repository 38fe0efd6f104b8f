import re
from pathlib import Path

from wallscan.registry import newest_shipped
from wallscan.schema.manifest import read_model

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")


def test_the_headline_figures_are_those_of_the_models_manifests():
    rows = re.findall(r"^\| ([\w -]+): (.+?) \| (.+?) \| (.+?) \|(?: (.+) \(`(.+)`\))? \|$", README, re.MULTILINE)
    assert len(rows) == 7
    for subject, figures, full, lite, papers, paper in rows:
        prefix = "label" if "labels" in subject else subject.lower()
        keys = [f"{prefix}.{figure.lower().replace(' ', '_')}" for figure in figures.split(" / ")]
        for model, cell in {"wallnet": full, "wallnet-lite": lite, **({paper: papers} if paper else {})}.items():
            validation = read_model(newest_shipped(model))[0].validation
            assert cell == " / ".join(f"{validation[key]:.2f}" for key in keys), (subject, model)
