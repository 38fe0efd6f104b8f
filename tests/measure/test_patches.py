import cv2
import numpy as np
import pytest
from wallscan.schema.options import Options
from wallscan.vocabulary import Defect

from tests.walls import Wall


@pytest.mark.parametrize("mask_error_px", [-1, 0, 2])
def test_a_bugholes_diameter_comes_from_the_photo_and_not_from_its_mask(mask_error_px):
    wall, diameters = Wall(400, 100), [40, 22, 13, 8]
    for index, diameter in enumerate(diameters):
        wall.bughole((50.3 + 100 * index, 49.6), diameter)
    reshape = cv2.dilate if mask_error_px > 0 else cv2.erode
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    wall.masks[Defect.BUGHOLE] = reshape(wall.masks[Defect.BUGHOLE], cross, iterations=abs(mask_error_px))
    found = wall.inspector().inspect(wall.jpeg(), Options(mm_per_px=0.3)).defects[Defect.BUGHOLE]
    assert [void.diameter_px for void in found.regions] == pytest.approx(diameters, rel=0.1)
    assert (found.count, found.largest_diameter_mm) == (4, pytest.approx(12, rel=0.05))
    assert [size.count for size in found.size_distribution] == [0, 2, 1, 1, 0]
    assert found.surface_share == pytest.approx(np.pi / 4 * np.square(diameters).sum() / 40_000, rel=0.08)


def test_a_void_that_the_mask_holds_only_in_part_is_measured_whole():
    wall = Wall(100, 100).bughole((50, 50), 30)
    wall.masks[Defect.BUGHOLE][:52] = 0
    (void,) = wall.inspector().inspect(wall.jpeg()).defects[Defect.BUGHOLE].regions
    assert void.diameter_px == pytest.approx(30, rel=0.05)


def test_a_spall_has_its_area_its_greatest_extent_and_its_share():
    wall = Wall(400, 300)
    wall.masks[Defect.SPALL][100:190, 100:220] = 255
    wall.masks[Defect.SPALL][120:140, 120:160] = 0
    found = wall.inspector().inspect(wall.jpeg(), Options(mm_per_px=2)).defects[Defect.SPALL]
    assert found.area_mm2 == found.regions[0].area_mm2 == pytest.approx(40_000, rel=1e-4)
    assert found.regions[0].extent_mm == pytest.approx(300, rel=0.01)
    assert found.surface_share == pytest.approx(1 / 12, rel=1e-3)
    assert found.rating.text == "at least CS3"
