import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from wallscan.measure.masks import attach, enlarge
from wallscan.schema.answer import DefectAnswer


@given(st.integers(1, 300), st.integers(1, 300), st.sampled_from([0, 1e-4, 0.5, 1]), st.sampled_from(["png", "rle"]))
def test_a_mask_comes_back_as_it_was_sent(height, width, share, form):
    mask = np.random.default_rng(0).random((height, width)) < share
    found = DefectAnswer(present=True, probability=1, area_ratio=share, regions=[])
    attach(found, np.uint8(mask) * 255 if mask.any() else None, height, width, form)
    assert np.array_equal(DefectAnswer.model_validate_json(found.model_dump_json()).mask_array(), mask)


@given(st.integers(0, 2**32), st.floats(1.05, 9))
def test_enlarging_keeps_faint_thin_lines_and_spots_whole(seed, zoom):
    rng, heat = np.random.default_rng(seed), np.zeros((60, 80), np.uint8)
    cv2.polylines(heat, [rng.integers(0, 50, (4, 2), np.int32)], False, int(rng.integers(128, 256)))
    heat[55, 70] = 128
    mask = enlarge(heat, round(60 * zoom), round(80 * zoom)) >= 128
    assert cv2.connectedComponents(np.uint8(mask))[0] - 1 == 2
