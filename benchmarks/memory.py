"""Check the bounds in wallscan/limits/memory.py: each format's decoding, and each model's peak through HTTP."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import cv2
import numpy as np
from PIL import Image
from wallscan.limits.memory import DECODING_BYTES_PER_PIXEL, PROGRAM_BYTES, working_bytes
from wallscan.limits.sizes import MIB
from wallscan.photo import count_pixels, decode_photo

from benchmarks.photos import Photos, add_photo_argument
from benchmarks.targets import Table, memory_mib, reset_peak
from tests.servers import Server
from tests.stand_ins import encode

PEAK_TARGETS_MIB = {12: 1024, 200: 4096}


def decoding_bytes(content):
    reset_peak(os.getpid())
    before = memory_mib(os.getpid())
    decode_photo(content)
    return (memory_mib(os.getpid()) - before) * MIB


def formats(photos, table):
    image, turned = Image.fromarray(photos.pixels(12)), Image.Exif()
    turned[0x0112] = 6
    files = {
        "turned JPEG": encode(image, "JPEG", exif=turned),
        "progressive CMYK JPEG": encode(image.convert("CMYK"), "JPEG", progressive=True, subsampling=0),
        "alpha PNG": encode(image.convert("RGBA"), compress_level=1),
        "16-bit TIFF": cv2.imencode(
            ".tiff", np.asarray(image).astype(np.uint16) << 8, [cv2.IMWRITE_TIFF_ROWSPERSTRIP, 3000]
        )[1].tobytes(),
        "16-bit alpha PNG": cv2.imencode(".png", np.asarray(image.convert("RGBA")).astype(np.uint16) << 8)[1].tobytes(),
        "WebP": encode(image, "WEBP", method=0),
        "4:4:4 alpha AVIF": encode(image.convert("RGBA"), "AVIF", speed=10, subsampling="4:4:4"),
        "HEIC": photos.heic(12),
    }
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for name, content in files.items():
            used = fresh.submit(decoding_bytes, content).result() / count_pixels(content)
            bound = DECODING_BYTES_PER_PIXEL
            table.row(f"decoding {name}", f"{used:.1f} bytes a pixel", str(bound), used <= bound)


def models(photos, table, names, sizes):
    with Server() as server, server.client() as api:
        idle = memory_mib(server.process.pid)
        table.row("idle", f"{idle:.0f} MiB", f"{PROGRAM_BYTES // MIB} MiB", idle * MIB < PROGRAM_BYTES)
        for megapixels in sizes:
            for model in api.get("/v1/models").json()["models"]:
                if names and model["name"] not in names:
                    continue
                path = "/v1/inspect" if len(model["tasks"]) > 1 else f"/v1/classify/{model['tasks'][0]}"
                reset_peak(server.process.pid)
                options = {"model": model["name"], "mask": "png", "overlay": True}
                api.post(path, params=options, content=photos.jpeg(megapixels)).raise_for_status()
                peak, planned = memory_mib(server.process.pid), (PROGRAM_BYTES + working_bytes(megapixels * 1e6)) / MIB
                bound = min(planned, PEAK_TARGETS_MIB.get(megapixels, planned))
                table.row(f"{model['name']}, {megapixels:g} MP", f"{peak:.0f} MiB", f"{bound:.0f} MiB", peak < bound)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_photo_argument(parser)
    parser.add_argument("--formats", action="store_true", help="measure decoding, not the models")
    parser.add_argument("--models", nargs="+")
    parser.add_argument("--megapixels", type=float, nargs="+", default=[1, 12, 200])
    arguments, table = parser.parse_args(), Table()
    if arguments.formats:
        formats(Photos(arguments.photo), table)
    else:
        models(Photos(arguments.photo), table, arguments.models, arguments.megapixels)
    table.exit()
