"""The pace of uploads to /v1/surveys beside that of /v1/inspect, the time to its report, and the service's memory.

python -m benchmarks.surveys pace PHOTO... [--count 300] [--clients 4]
python -m benchmarks.surveys memory [--views 10]

`pace` takes hand-held views of 12 megapixels from the given full-size photos, all as one element. Every third batch
also goes to /v1/inspect. `memory` sends 300 and 3,000 small views of rendered walls, --views of each, as one element.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from wallscan import Client, Options

from benchmarks.targets import Table, memory_mib
from tests.servers import Server
from tests.shots import pose, shoot
from tests.walls import Wall, encode, meander

BATCH = 20
LARGE, SMALL, SMALL_STEP_PX = (4000, 3000), (400, 300), 240
SCALE = Options(mm_per_px=0.2)


def large_view(paths, number):
    wall, rng = cv2.imread(str(paths[number % len(paths)]), cv2.IMREAD_COLOR_RGB), np.random.default_rng(number)
    sides = np.array(wall.shape[1::-1])
    zoom = 1.6 * max(LARGE / sides)
    seen = pose(LARGE, sides * rng.uniform(0.36, 0.64, 2), zoom, *rng.uniform((0, 0, -3), (5, 360, 3)))
    return encode(cv2.warpPerspective(wall, seen, LARGE), ".jpg", cv2.IMWRITE_JPEG_QUALITY, 90)


def small_views(seed, views):
    wall = Wall(SMALL[0] + SMALL_STEP_PX * (views - 1), SMALL[1], seed)
    lefts = range(0, SMALL_STEP_PX * views, SMALL_STEP_PX)
    for left in lefts:
        wall.crack(meander((left + 40, 150), wall.rng.uniform(-25, 25), 200, wall.rng), 3)
    rgb = wall.rgb()
    return [encode(shoot(rgb, pose(SMALL, (left + 200, 150)), SMALL, wall.rng), ".jpg") for left in lefts]


def seconds(clients, job, *items):
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as threads:
        list(threads.map(job, *items))
    return time.perf_counter() - start


def pace(arguments, results, folder):
    with Server(surveys_dir=folder) as server, Client(server.url, trust_env=False) as client:
        client.put_survey("site", options=SCALE)
        client.inspect(large_view(arguments.photos, 0))
        inspecting = uploading = 0
        for batch, first in enumerate(range(0, arguments.count, BATCH)):
            numbers = range(first, min(first + BATCH, arguments.count))
            with ThreadPoolExecutor(2) as threads:
                photos = list(threads.map(lambda number: large_view(arguments.photos, number), numbers))
            took = seconds(
                arguments.clients,
                lambda number, photo: client.put_photo("site", f"{number}.jpg", photo),
                numbers,
                photos,
            )
            if batch % 3 == 0:
                uploading += took
                inspecting += seconds(arguments.clients, lambda photo: client.inspect(photo, SCALE), photos)
        share = inspecting / uploading
        results.row("the pace of uploads", f"{share:.0%} of /v1/inspect's", "at least 90%", share >= 0.9)
        start = time.perf_counter()
        for kind in ("quantities", "pdf"):
            client.report("site", kind)
            took = time.perf_counter() - start
            results.row(f"{kind} of {arguments.count} photos", f"after {took:.1f} s", "at most 30 s", took <= 30)
        results.row("wall maps", str(len(list(Path(folder, "site/maps").glob("*.csv")))))


def peak_mib(count, views, folder):
    with Server(surveys_dir=folder) as server, Client(server.url, trust_env=False) as client:
        name = str(count)
        client.put_survey(name, options=SCALE)

        def send(wall):
            for number, photo in enumerate(small_views(wall, views)):
                client.put_photo(name, f"{wall}-{number}.jpg", photo)

        seconds(4, send, range(count // views))
        took = seconds(1, client.report, [name])
        return memory_mib(server.process.pid), took


def memory(arguments, results, folder):
    (few, few_s), (many, many_s) = (peak_mib(count, arguments.views, folder) for count in (300, 3000))
    figure = f"{few:.0f} and {many:.0f} MiB: {many / few:.2f} times"
    results.row("peak for 300 and 3,000 photos", figure, "within 1.3", many <= 1.3 * few)
    results.row("their reports", f"{few_s:.0f} and {many_s:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["pace", "memory"])
    parser.add_argument("photos", type=Path, nargs="*")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--clients", type=int, default=4)
    parser.add_argument("--views", type=int, default=10)
    parser.add_argument("--keep", type=Path, help="keeps the surveys here")
    given, table = parser.parse_args(), Table()
    with tempfile.TemporaryDirectory() as scratch:
        {"pace": pace, "memory": memory}[given.measure](given, table, given.keep or scratch)
    table.exit()
