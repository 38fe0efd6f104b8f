"""Send a service of our own, under a memory cap, generated requests, mutated photos and pixel bombs."""

import argparse
import json
import resource
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from benchmarks.targets import Table, memory_mib
from tests.photo.test_decode import FILES, IMAGE, png_header, wide_gamut_profile
from tests.servers import Server
from tests.stand_ins import encode

CEILING_MIB = 1024
HANG_S = 60
EXPECTED = {200, 413, 415, 422}
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def mutate(content, rng):
    changed, reach = bytearray(content), rng.choice([64, 600, len(content)])
    for at in rng.integers(0, min(reach, len(content)), rng.integers(1, 6)):
        run = rng.integers(1, 5)
        changed[at : at + run] = (rng.bytes(run), b"\xff" * run, bytes(run), b"", rng.bytes(40))[rng.integers(5)]
    return bytes(changed)


def patched(content, after, skip, layout, *values):
    changed = bytearray(content)
    struct.pack_into(layout, changed, content.index(after) + skip, *values)
    return bytes(changed)


def bombs():
    """Files that claim, or unpack to, far more than their size suggests."""
    text = PngImagePlugin.PngInfo()
    text.add_text("note", " " * 200_000_000, zip=True)
    scans = FILES["progressive jpeg"]
    yield from (png_header(side, side) for side in (9000, 14_000, 2**31 - 1))
    yield from (encode(Image.new("1", (side, side))) for side in (3500, 14_000, 20_000))
    yield encode(Image.new("1", (20_000, 20_000)), "TIFF", compression="group4")
    yield encode(Image.new("L", (64, 65_000), 128))
    yield encode(IMAGE, pnginfo=text)
    yield scans[:-2] + scans[scans.rindex(b"\xff\xda") : -2][:16] * 100_000
    for side in (3000, 16_000, 65_000):
        yield patched(FILES["jpeg"], b"\xff\xc0", 5, ">HH", side, side)
        yield patched(scans, b"\xff\xc2", 5, ">HH", side, side)
        yield patched(FILES["bmp"], b"BM", 18, "<ii", side, side)
        yield patched(FILES["webp"], b"VP8L", 9, "<I", (side & 0x3FFF) * 0x4001)
        yield from (patched(each, b"ispe", 8, ">II", side, side) for each in (FILES["avif"], FILES["heic"]))


def schemathesis(server, examples, folder):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--seed", "1"]
    options = ["--checks", CHECKS, "--max-examples", str(examples), "--request-timeout", str(HANG_S)]
    return subprocess.run([*command, *options], cwd=folder).returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutations", type=int, default=200, help="for each kind of file")
    parser.add_argument("--examples", type=int, default=50, help="Schemathesis's, for each call")
    parser.add_argument("--path", default="/v1/inspect")
    arguments, table, rng = parser.parse_args(), Table(), np.random.default_rng(0)
    turned = Image.Exif()
    turned[0x0112] = 6
    tagged = encode(IMAGE, "JPEG", exif=turned, icc_profile=wide_gamut_profile())
    files = FILES | {"jpeg with exif and profile": tagged}

    with (
        tempfile.TemporaryDirectory() as folder,
        Server(memory_mib=CEILING_MIB, surveys_dir=Path(folder, "surveys")) as server,
        server.client() as api,
    ):
        # The cap counts reserved pages too, thread stacks among them, so it is set above the ceiling.
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (2 * CEILING_MIB * 2**20,) * 2)

        def send(name, contents):
            seen = Counter(api.post(arguments.path, content=each, timeout=HANG_S).status_code for each in contents)
            table.row(name, json.dumps(dict(sorted(seen.items()))), "no 5xx", set(seen) <= EXPECTED)

        for name, content in files.items():
            send(f"mutated {name}", (mutate(content, rng) for _ in range(arguments.mutations)))
        send("bombs", bombs())
        if arguments.examples:
            failed = schemathesis(server, arguments.examples, folder)
            table.row("Schemathesis", f"exit status {failed}", "0", not failed)
        peak = memory_mib(server.process.pid)
        table.row("peak memory", f"{peak:.0f} MiB", f"{CEILING_MIB} MiB", peak < CEILING_MIB)
        faults = [line for line in server.log.read_text().splitlines() if "Traceback" in line]
        table.row("tracebacks in the log", str(len(faults)), "0", not faults)
        print(*faults[:3], sep="\n")
    table.exit()


if __name__ == "__main__":
    main()
