import cv2
import numpy as np
import pytest
from wallscan.detectors.network import evidence_from, scan
from wallscan.detectors.network.close_ups import CLOSE_UPS, merged
from wallscan.detectors.network.doubt import settled
from wallscan.detectors.network.fusion import Verdict
from wallscan.detectors.network.holes import without_shadows
from wallscan.detectors.network.strokes import redrawn
from wallscan.registry import SHIPPED_MODELS, load_model
from wallscan.training.datasets.readers.index import read_index
from wallscan.training.evaluation.overlap import line_followed, voids_covered
from wallscan.training.evaluation.scorecard import found_mask
from wallscan.vocabulary import TASK_DEFECTS, Defect

from tests.walls import Wall, meander


@pytest.fixture(scope="module")
def detector():
    return load_model(max((SHIPPED_MODELS / "wallnet").iterdir()), threads=2).detector


def share(counts):
    return counts.hits / max(counts.total, 1)


def cracked(width, height, angle_deg, width_px, darkness=0.7):
    wall, length_px = Wall(width, height), 0.7 * min(width, height)
    heading = np.array([np.cos(np.radians(angle_deg)), -np.sin(np.radians(angle_deg))])
    line = meander(np.array([width, height]) / 2 - heading * length_px / 2, angle_deg, length_px, wall.rng)
    return wall.crack(line + wall.rng.normal(0, 0.3, line.shape), width_px, darkness)


@pytest.mark.parametrize("size", [(200, 200), (64, 3000), (4000, 3000)])
def test_a_sound_wall_of_any_size_has_no_defect(detector, size):
    evidence = detector.detect(Wall(*size).rgb(), TASK_DEFECTS)
    assert [defect for defect, seen in evidence.defects.items() if seen.present] == []


def test_a_hairline_in_twelve_megapixels_is_traced_closely(detector):
    wall = cracked(4000, 3000, 60, width_px=2, darkness=0.45)
    found = found_mask(detector.detect(wall.rgb(), [Defect.CRACK]).defects[Defect.CRACK], (3000, 4000))
    truth = wall.masks[Defect.CRACK] > 0
    assert share(line_followed(truth, found)) > 0.9
    assert found.sum() < 3 * truth.sum()


@pytest.mark.parametrize("size", [(1000, 750), (4000, 3000)])
def test_a_crack_100_px_wide_is_filled(detector, size):
    wall = Wall(*size)
    rows = np.linspace(-50, size[1] + 50, 14)
    wall.crack(np.column_stack([size[0] / 2 + wall.rng.normal(0, size[0] / 80, 14), rows]), 100, 0.85)
    found = found_mask(detector.detect(wall.rgb(), [Defect.CRACK]).defects[Defect.CRACK], size[::-1])
    assert found[wall.masks[Defect.CRACK] > 0].mean() > 0.7


def test_tiles_join_without_seams(detector):
    rgb = cracked(1152, 1152, 40, 2).rgb()
    whole, tiled = (
        detector.networks.trace(rgb)[Defect.CRACK],
        scan(detector.networks, rgb, [Defect.CRACK])[Defect.CRACK],
    )
    assert (whole > 0).sum() > 500
    assert ((whole > 0) != (tiled > 0)).sum() < 0.02 * (whole > 0).sum()


def test_real_bugholes_are_found_in_a_photo_too_large_for_the_overview(detector, shared):
    samples = [each for each in read_index(shared / "corpus").val if each.source == "sdnet"][:12]
    rgb, truth = (
        np.vstack([np.hstack(tiles[at : at + 4]) for at in (0, 4, 8)])
        for tiles in ([each.rgb() for each in samples], [each.truths()[Defect.BUGHOLE].mask for each in samples])
    )
    found = found_mask(detector.detect(rgb, [Defect.BUGHOLE]).defects[Defect.BUGHOLE], truth.shape)
    assert share(voids_covered(truth, found)) > 0.6


def line_cells(shape=(100, 100), thickness=3):
    return cv2.line(np.full(shape, -6, np.float32), (shape[1] // 2, 0), (shape[1] // 2, shape[0]), 6, thickness)


@pytest.mark.parametrize("crack_logit", [-3, -0.1, 0.1, 3])
@pytest.mark.parametrize("spall_logit", [-3, -0.05, 0.05, 3])
def test_a_defect_is_present_from_even_odds(crack_logit, spall_logit):
    faint = line_cells() - 9
    evidence = evidence_from({Defect.CRACK: Verdict(crack_logit, faint), Defect.SPALL: Verdict(spall_logit, faint)})
    assert evidence.defects[Defect.CRACK].present == (crack_logit > 0)


def test_many_doubtful_lines_do_not_add_up_to_a_crack():
    scanned, judged = np.tile(line_cells((500, 20)), 25), []
    whole = Verdict(-4, np.full((50, 50), -6, np.float32))
    verdict = merged(
        whole,
        scanned,
        np.zeros((1000, 1000, 3), np.uint8),
        Defect.CRACK,
        lambda _: judged.append(1) or {Defect.CRACK: 0.5},
    )
    assert verdict.logit < 0
    assert len(judged) == CLOSE_UPS[Defect.CRACK]


def test_a_stroke_is_redrawn_only_where_the_scan_follows_it():
    stroke, rgb = line_cells(thickness=8), np.full((800, 800, 3), 160, np.uint8)
    traced = line_cells((400, 400))
    assert np.array_equal(redrawn(stroke, traced, rgb) > 0, traced > 0)
    traced[100:] = -6
    assert (redrawn(stroke, traced, rgb) > 0).mean() == pytest.approx((stroke > 0).mean(), rel=0.1)


def test_a_shadow_in_a_hole_is_no_crack_but_a_crack_through_it_stays():
    hole = cv2.circle(np.full((100, 100), -6, np.float32), (50, 50), 25, 6, -1)
    both = Verdict(3, cv2.line(line_cells(), (30, 40), (30, 60), 6, 3))
    assert np.array_equal(without_shadows(both, [Verdict(3, hole)]).cells > 0, line_cells() > 0)
    assert without_shadows(both, [Verdict(-1, hole)]) is both


def test_only_a_close_call_is_put_to_further_views_and_only_until_it_is_clear():
    views, cells = [], line_cells()
    verdicts = {Defect.CRACK: Verdict(0.2, cells), Defect.SPALL: Verdict(3, cells)}
    after = settled(
        verdicts, np.zeros((4, 6, 3), np.uint8), lambda view: views.append(view) or dict.fromkeys(Defect, -2)
    )
    assert [verdict.logit for verdict in after.values()] == [-0.9, 3]
    assert [view.shape for view in views] == [(6, 4, 3)]
