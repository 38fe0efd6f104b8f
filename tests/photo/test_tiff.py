import io

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image
from wallscan.errors import DamagedPhotoError, UnsupportedFormatError
from wallscan.photo import count_pixels, decode_photo

from tests.stand_ins import encode, wall

WALL = wall(crack_px=6, width=320, height=256)
DEEP = WALL.astype(np.uint16) * 257
HALF, QUARTER = (cv2.resize(WALL, None, fx=share, fy=share, interpolation=cv2.INTER_AREA) for share in (0.5, 0.25))


def tiff(*pages):
    """Each page is its pixels, or its pixels and tifffile's options."""
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        for page in pages:
            pixels, options = page if isinstance(page, tuple) else (page, {})
            writer.write(pixels, metadata=None, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "pages",
    [
        [WALL, (HALF, {"subfiletype": 1}), (QUARTER, {"subfiletype": 1})],
        [WALL, HALF, QUARTER],
        [(QUARTER, {"subfiletype": 1}), WALL],
        [QUARTER, DEEP],
        [WALL, (WALL[..., 0] > 0, {"subfiletype": 4, "photometric": "mask"})],
        [(WALL, {"subifds": 1}), (HALF, {"subfiletype": 1})],
        [(np.moveaxis(WALL, 2, 0), {"planarconfig": "separate", "photometric": "rgb"})],
    ],
    ids=["pyramid", "unmarked pyramid", "thumbnail first", "16 bits second", "mask", "sub-pyramid", "planar"],
)
def test_a_tiff_gives_its_one_full_picture(pages):
    content = tiff(*pages)
    assert count_pixels(content) == 320 * 256
    assert (decode_photo(content).rgb == WALL).all()


def test_16_bit_planes_are_refused_and_not_read_as_stripes():
    with pytest.raises(UnsupportedFormatError, match="separate planes"):
        decode_photo(tiff((np.moveaxis(DEEP, 2, 0), {"planarconfig": "separate", "photometric": "rgb"})))


@pytest.mark.parametrize("samples", [WALL, DEEP])
def test_a_tiff_whose_zero_is_white_is_not_a_negative(samples):
    assert (decode_photo(tiff((~samples[..., 1], {"photometric": "miniswhite"}))).rgb == WALL[..., 1:2]).all()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_16_bit_tiff_is_turned_like_an_8_bit_one(orientation):
    turned = {"extratags": [(274, "H", 1, orientation)]}
    assert np.array_equal(decode_photo(tiff((DEEP, turned))).rgb, decode_photo(tiff((WALL, turned))).rgb)


def test_a_tiff_that_states_two_sizes_is_refused():
    content = tiff((DEEP, {"extratags": [(65000, "I", 1, 100)]})).replace((65000).to_bytes(2, "little"), b"\0\1", 1)
    with pytest.raises(DamagedPhotoError, match="its size twice"):
        count_pixels(content)


@pytest.mark.parametrize("second", [WALL, HALF])
def test_a_second_page_is_refused(second):
    with pytest.raises(UnsupportedFormatError, match="has 2 pages"):
        decode_photo(tiff(wall(width=320, height=256), second))


@pytest.mark.parametrize("format", ["PNG", "WEBP", "AVIF"])
def test_an_animation_is_refused(format):
    with pytest.raises(UnsupportedFormatError, match="has 2 frames"):
        decode_photo(encode(HALF, format, save_all=True, append_images=[Image.fromarray(~HALF)], speed=10))


@pytest.mark.parametrize(
    "content",
    [
        tiff((QUARTER, {"extratags": [(50706, "B", 4, (1, 4, 0, 0))]})),
        tiff((QUARTER, {"subfiletype": 1, "subifds": 1}), DEEP[..., 1]),
        tiff((DEEP[..., 1], {"photometric": "cfa"})),
        b"\0\0\0\x18ftypcrx \0\0\0\1crx isom",
    ],
    ids=["dng", "nef", "pef", "cr3"],
)
def test_raw_is_refused_by_name(content):
    with pytest.raises(UnsupportedFormatError, match="RAW"):
        count_pixels(content)
