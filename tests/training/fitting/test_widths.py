import numpy as np
import pytest
from wallscan.measure import widths
from wallscan.vocabulary import Defect

from tests.walls import Wall


def test_a_short_fit_gives_a_network_that_measures(extra, tmp_path, monkeypatch):
    extra("torch")
    from wallscan.training.fitting.widths import fit_widths, read_measured

    levels = " ".join(map(str, np.interp(np.abs(np.arange(31) - 15), (1, 3), (20, 140))))
    (tmp_path / "profiles.csv").write_text(f"structure,width_px,grey_levels\npier,4,{levels}\n")
    layers = fit_widths(read_measured(tmp_path / "profiles.csv"), steps=500)
    monkeypatch.setattr(widths, "_shipped_layers", lambda: layers)
    wall = Wall(300, 200).crack([(20, 40), (280, 60)], 6).crack([(20, 140), (280, 160)], 1)
    cracks = wall.inspector().inspect(wall.jpeg()).defects[Defect.CRACK].regions
    assert [crack.mean_width_px for crack in cracks] == pytest.approx([6, 1], abs=0.7)
