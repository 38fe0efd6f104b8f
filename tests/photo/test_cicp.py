import io
import re
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image, PngImagePlugin
from wallscan.photo import decode_photo

from tests.stand_ins import encode


def avif(rgb, primaries, transfer):
    plain = encode(rgb, "AVIF", quality=100, speed=10)
    return re.sub(rb"(?s)(?<=colrnclx)....", lambda _: struct.pack(">HH", primaries, transfer), plain)


def heic(rgb, primaries, transfer):
    file = io.BytesIO()
    picture = pillow_heif.from_pillow(Image.fromarray(rgb))
    picture.save(file, quality=100, color_primaries=primaries, transfer_characteristics=transfer)
    return file.getvalue()


def png(rgb, primaries, transfer):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"cICP", bytes([primaries, transfer, 0, 1]))
    return encode(rgb, pnginfo=chunks)


@pytest.mark.parametrize("save", [avif, heic, png])
@pytest.mark.parametrize(
    ("space", "stored", "srgb"),
    [
        ((9, 16), 97, 101),  # ITU-R BT.2408: an 18% grey card is 26 nits, at 38% of either signal
        ((9, 18), 97, 101),
        ((9, 16), 148, 255),  # and white is at 58% and 75%
        ((9, 18), 191, 255),
        ((12, 13), (234, 51, 35), (255, 0, 0)),  # sRGB's red in Display P3
        ((1, 13), (170, 90, 70), (170, 90, 70)),
    ],
)
def test_a_colour_space_given_by_number_becomes_srgb(save, space, stored, srgb):
    rgb = decode_photo(save(np.full((64, 64, 3), stored, np.uint8), *space)).rgb
    assert np.abs(rgb[32, 32].astype(int) - srgb).max() <= 4
