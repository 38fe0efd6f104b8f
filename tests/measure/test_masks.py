import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pycocotools import mask as coco
from wallscan.measure.masks import empty_rle, encode_rle


def reference(mask):
    return coco.encode(np.asfortranarray(mask > 0))["counts"].decode()


@given(st.integers(0, 2**32), st.integers(1, 300), st.integers(1, 300), st.sampled_from([0, 1e-4, 0.02, 0.5, 1]))
def test_run_lengths_are_those_of_pycocotools(seed, height, width, share):
    mask = np.uint8(np.random.default_rng(seed).random((height, width)) < share) * 255
    rle = encode_rle(mask)
    assert (rle.size, rle.counts) == ((height, width), reference(mask))


def test_an_empty_mask_is_one_run():
    assert empty_rle(3000, 4000).counts == reference(np.zeros((3000, 4000)))
