import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps
from wallscan.errors import (
    DamagedPhotoError,
    PhotoTooLargeError,
    PhotoTooSmallError,
    UnsupportedFormatError,
    WallscanError,
)
from wallscan.limits.sizes import Limits
from wallscan.photo import count_pixels, decode_photo

from tests.stand_ins import encode, wall

WALL = cv2.GaussianBlur(wall(crack_px=6), (0, 0), 1)
IMAGE = Image.fromarray(WALL)
GREY = WALL[..., 1]
JPEG = encode(WALL, "JPEG", quality=95)
STRAY_BYTES = JPEG.replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1)
FILES = {
    "jpeg": JPEG,
    "progressive jpeg": encode(WALL, "JPEG", quality=95, progressive=True),
    "jpeg with restart markers": encode(WALL, "JPEG", quality=95, restart_marker_rows=1),
    "jpeg with stray bytes": STRAY_BYTES,
    "cmyk jpeg": encode(IMAGE.convert("CMYK"), "JPEG", quality=95),
    "png": encode(WALL),
    "alpha png": encode(IMAGE.convert("RGBA")),
    "palette png": encode(IMAGE.quantize()),
    "16-bit png": cv2.imencode(".png", WALL[..., ::-1].astype(np.uint16) * 257)[1].tobytes(),
    "webp": encode(WALL, "WEBP", lossless=True),
    "tiff": encode(WALL, "TIFF"),
    "16-bit tiff": cv2.imencode(".tiff", WALL[..., ::-1].astype(np.uint16) * 257)[1].tobytes(),
    "bmp": encode(WALL, "BMP"),
    "avif": encode(WALL, "AVIF", quality=95, speed=10),
    "heic": encode(WALL, "HEIF", quality=95),
}


def difference(content, rgb):
    return np.abs(decode_photo(content).rgb.astype(int) - rgb).mean()


def png_header(width, height):
    header = b"IHDR" + struct.pack(">II5B", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"


def wide_gamut_profile():
    """sRGB with its red primary moved, the white point kept."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, shift in ((b"rXYZ", 9000), (b"gXYZ", -9000)):
        at = struct.unpack_from(">I", profile, profile.index(tag) + 4)[0] + 8
        struct.pack_into(">i", profile, at, struct.unpack_from(">i", profile, at)[0] + shift)
    return bytes(profile)


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_plain_pixels(name):
    assert difference(FILES[name], WALL) < 1.5


@pytest.mark.parametrize("subsampling", [0, 1, 2])
def test_a_jpeg_gives_exactly_opencvs_pixels(subsampling):
    noise = np.random.default_rng(0).integers(0, 256, (101, 163, 3), np.uint8)
    content = encode(noise, "JPEG", subsampling=subsampling)
    assert difference(content, cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB)) == 0


@pytest.mark.parametrize(
    "content",
    [
        encode(GREY),
        encode(GREY, "JPEG", quality=100),
        encode(Image.fromarray(GREY).convert("LA")),
        encode(GREY.astype(np.uint16) * 257),
        encode(Image.frombytes("I;16B", IMAGE.size, (GREY.astype(np.uint16) << 8).astype(">u2").tobytes()), "TIFF"),
    ],
    ids=["png", "jpeg", "alpha", "16-bit png", "big-endian tiff"],
)
def test_grey_keeps_its_levels(content):
    assert difference(content, GREY[..., None]) < 0.2


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(format, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    scene = np.maximum(WALL, np.linspace(0, 255, 120, dtype=np.uint8)[:, None, None])
    upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(encode(scene, exif=exif)))))
    assert difference(encode(scene, format, exif=exif.tobytes(), speed=10), upright) < 3


def test_broken_exif_or_profile_does_not_lose_the_photo():
    assert difference(encode(WALL, exif=b"Exif\0\0broken", icc_profile=b"broken"), WALL) == 0


def test_transparent_parts_take_the_walls_colour():
    rgba = np.dstack([wall(), np.full(GREY.shape, 255, np.uint8)])
    rgba[:40] = 0
    rgb = decode_photo(encode(rgba)).rgb
    assert (rgb[40:] == rgba[40:, :, :3]).all()
    assert np.abs(rgb[:40] - rgb[40:].mean(axis=(0, 1))).max() <= 0.5


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_a_wide_gamut_photo_gives_the_srgb_colours(format):
    brick, profile = np.full((80, 80, 3), (170, 90, 70), np.uint8), wide_gamut_profile()
    stored = ImageCms.profileToProfile(Image.fromarray(brick), ImageCms.createProfile("sRGB"), io.BytesIO(profile))
    assert difference(encode(stored, format, icc_profile=None), brick) > 5
    assert difference(encode(stored, format, icc_profile=profile, quality=100), brick) <= 1


def test_an_srgb_profile_changes_nothing():
    assert (
        difference(encode(WALL, icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()), WALL)
        == 0
    )


@pytest.mark.parametrize(
    "content",
    [
        JPEG[:-2],
        JPEG[:-1],
        JPEG + b"\0\0\0\x18ftypmp42" + bytes(range(256)) * 9,
        JPEG[:-2] + b"trailer\xff\xc0\0\x11" + bytes(range(256)) + b"SEFT",
        JPEG[:-2] + b"\0\0" + encode(WALL[::2, ::2], "JPEG"),
        FILES["progressive jpeg"][:-2] + b"trailer\xff\xda\0\x08" + bytes(range(256)),
        encode(WALL, "MPO", quality=95, save_all=True, append_images=[IMAGE.rotate(180)]),
    ],
    ids=["no end marker", "half an end marker", "video appended", "trailer", "second jpeg", "progressive", "mpo"],
)
def test_a_jpeg_with_an_odd_ending_is_whole(content):
    assert difference(content, decode_photo(JPEG).rgb) == 0


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
def test_a_cut_off_file_is_refused(name, share):
    cut = FILES[name][: int(len(FILES[name]) * share)]
    for content in [cut, cut + b"\xff\xd9", cut + bytes(100_000)] if "jpeg" in name else [cut]:
        with pytest.raises(DamagedPhotoError, match="cut off"):
            decode_photo(content)


@pytest.mark.parametrize("ending", [b"", b"\xff\xd9"])
def test_a_progressive_jpeg_cut_between_its_passes_is_refused(ending):
    content = FILES["progressive jpeg"]
    for marker in (content.index(b"\xff\xc4", content.index(b"\xff\xda")), content.rindex(b"\xff\xda")):
        with pytest.raises(DamagedPhotoError, match="cut off"):
            decode_photo(content[:marker] + ending)


@pytest.mark.parametrize(
    "content", [b"%PDF-1.7", b"BMW parts list, 2 pages", encode(WALL, "GIF"), b"\0\0\0\x18ftypmp42"]
)
def test_other_files_are_not_called_damaged_photos(content):
    with pytest.raises(UnsupportedFormatError):
        decode_photo(content)


def test_size_is_judged_from_the_header_alone():
    assert count_pixels(png_header(16320, 12240)) == 199_756_800
    with pytest.raises(PhotoTooLargeError, match="400 megapixels; the limit is 210"):
        decode_photo(png_header(20000, 20000))
    with pytest.raises(PhotoTooLargeError, match="no side"):
        decode_photo(png_header(100_000, 100))
    with pytest.raises(PhotoTooLargeError, match="100 bytes"):
        decode_photo(JPEG, Limits(max_bytes=100))
    with pytest.raises(PhotoTooSmallError):
        decode_photo(png_header(4000, 63))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", FILES)
@given(changes=st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_mutated_file_gives_a_photo_or_a_refusal(name, changes):
    content = bytearray(FILES[name])
    for at, byte in changes:
        content[at] = byte
    try:
        rgb = decode_photo(bytes(content), Limits(max_pixels=100_000)).rgb
    except WallscanError as error:
        assert error.status in (413, 415, 422)
    else:
        assert (rgb.dtype, rgb.shape[2], rgb.flags.c_contiguous) == (np.uint8, 3, True)


def test_files_from_real_devices(shared):
    def read(name):
        return (shared / "formats" / name).read_bytes()

    upright = decode_photo(read("orientation-1.jpg")).rgb
    assert difference(read("orientation-6.jpg"), upright) < 5 and difference(read("orientation-7.jpg"), upright) < 5
    heic = read("iphone-rotated.heic")
    shown = Image.open(io.BytesIO(heic))
    shown = ImageCms.profileToProfile(shown, io.BytesIO(shown.info["icc_profile"]), ImageCms.createProfile("sRGB"))
    assert shown.size == (3024, 4032) and difference(heic, np.asarray(shown)) < 0.3
    assert count_pixels(read("phone-200mp.heic")) == 199_756_800
    for name in ("grey-16-bit.png", "rgba-16-bit.png", "ten-bit.heif", "scan.tiff", "with-gps.jpg"):
        assert decode_photo(read(name)).rgb.std() > 10
    for cut in (heic[:2000], heic[: len(heic) // 2], heic[:-3000]):
        with pytest.raises(DamagedPhotoError):
            decode_photo(cut)
