"""Convert to sRGB from a colour space that a file gives by number (ITU-T H.273), as HDR photos do."""

import re
from typing import NamedTuple

import numpy as np

from wallscan.arrays import Array, RgbImage
from wallscan.photo.srgb import LIGHT_OF_LEVEL, bands, matrix_conversion

PQ, HLG = 16, 18  # transfer characteristics
# By colour primaries: x and y of red, green and blue. White is D65 in all.
BT_709 = ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060))
PRIMARIES = {
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),  # BT.2020
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),  # Display P3
}
D65 = (0.3127, 0.3290)
WHITE_NITS = 203  # diffuse white in HDR (ITU-R BT.2408)
# Pillow passes on neither box. The first is the main picture's; a gain map's follows it.
BOXES = {"AVIF": (rb"colrnclx\0(.)\0(.)", b"mdat"), "PNG": (rb"\0\0\0\x04cICP(.)(.)", b"IDAT")}


class Cicp(NamedTuple):
    primaries: int
    transfer: int


def find_cicp(content: bytes, file_format: str | None) -> Cicp | None:
    if file_format not in BOXES:
        return None
    box, pixel_data = BOXES[file_format]
    found = re.compile(box, re.DOTALL).search(content, 0, content.find(pixel_data))
    return Cicp(*map(ord, found.groups())) if found else None


def cicp_to_srgb(rgb: RgbImage, cicp: Cicp) -> RgbImage:
    """Convert in place. What is brighter than diffuse white becomes white."""
    if cicp.transfer not in (PQ, HLG) and cicp.primaries not in PRIMARIES:
        return rgb
    matrix = np.linalg.solve(_to_xyz(BT_709), _to_xyz(PRIMARIES.get(cicp.primaries, BT_709)))
    convert = matrix_conversion(_light(cicp.transfer), matrix)
    for rows in bands(rgb):
        rgb[rows] = convert(rgb[rows])
    return rgb


def _light(transfer: int) -> Array:
    """Of each 8-bit level, with white at 65535. The curves are those of ITU-R BT.2100, tables 4 and 5."""
    signal = np.arange(256) / 255
    if transfer == PQ:
        power = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
    elif transfer == HLG:  # on the reference display: 1,000 nits and a system gamma of 1.2
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    else:
        return LIGHT_OF_LEVEL
    return np.asarray(65535 * np.minimum(nits / WHITE_NITS, 1))


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> Array:
    xyz = np.array([(x / y, 1, (1 - x - y) / y) for x, y in (*primaries, D65)]).T
    return np.asarray(xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3]))
