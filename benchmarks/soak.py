"""Send thousands of photos of many shapes and formats, some damaged, and watch the service's memory."""

import argparse
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import numpy as np

from benchmarks.photos import Photos, add_photo_argument
from benchmarks.targets import Table, memory_mib
from tests.servers import Server
from tests.walls import encode

STRETCHES = 10
LARGE_EVERY = 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_photo_argument(parser)
    parser.add_argument("--photos", type=int, default=5000)
    parser.add_argument("--path", default="/v1/inspect?mask=png&overlay=true")
    arguments = parser.parse_args()
    photos = Photos(arguments.photo)
    scene = photos.pixels(2)

    def body(number):
        if number % LARGE_EVERY == 0:
            return photos.jpeg((12, 5)[number // LARGE_EVERY % 2])
        height, width = np.exp(np.random.default_rng(number).uniform(np.log(100), np.log(1000), 2)).astype(int)
        content = encode(scene[:height, :width], (".jpg", ".jpg", ".jpg", ".png", ".bmp")[number % 5])
        return content[: len(content) // 2] if number % 49 == 0 else content

    with Server() as server, server.client() as api, ThreadPoolExecutor(2) as pool:

        def send(number):
            return api.post(arguments.path, content=body(number)).status_code, memory_mib(server.process.pid, "VmRSS")

        statuses, memory = zip(*pool.map(send, range(arguments.photos)), strict=True)

    levels = [round(median(stretch)) for stretch in np.array_split(memory, STRETCHES)]
    growth = median(levels[-3:]) / median(levels[2:5]) - 1
    table = Table()
    table.row("statuses", str(dict(Counter(statuses))), "200, 422", set(statuses) <= {200, 422})
    table.row("MiB in each tenth", " ".join(map(str, levels)))
    table.row("growth after warm-up", f"{growth:.1%}", "under 5%", growth < 0.05)
    table.exit()


if __name__ == "__main__":
    main()
