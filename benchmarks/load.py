"""64 clients send 12-megapixel photos, and some of 50 and 200, to a service with a 4 GiB ceiling."""

import argparse
import itertools
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import httpx
import joblib

from benchmarks.photos import Photos, add_photo_argument
from benchmarks.targets import Table, memory_mib
from tests.servers import Server

CEILING_MIB = 4096
ROUND = [12] * 9 + [50] + [12] * 9 + [200] + [12] * 19 + [50]  # megapixels, in the order sent


def probe(url, seconds):
    """Run in a process of its own, so that the callers' threads do not hold it up."""
    end, times = time.monotonic() + seconds, []
    with httpx.Client(base_url=url, trust_env=False) as api:
        while time.monotonic() < end:
            time.sleep(0.2)
            times.append(api.get("/healthz").raise_for_status().elapsed.total_seconds())
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_photo_argument(parser)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--path", default="/v1/inspect")
    arguments = parser.parse_args()
    photos = Photos(arguments.photo)
    bodies = {size: photos.jpeg(size) for size in set(ROUND)}
    statuses, judged, sizes, over = [], [], itertools.cycle(ROUND), threading.Event()

    with Server(memory_mib=CEILING_MIB) as server, server.client(limits=httpx.Limits(max_connections=None)) as api:

        def seconds_a_photo(size, clients, each):
            start = time.perf_counter()
            with ThreadPoolExecutor(clients) as pool:
                for response in pool.map(
                    lambda body: api.post(arguments.path, content=body), [bodies[size]] * clients * each
                ):
                    response.raise_for_status()
            return (time.perf_counter() - start) / (clients * each)

        def call():
            size = next(sizes)
            while not over.is_set():
                try:
                    response = api.post(arguments.path, content=bodies[size])
                except httpx.TransportError as error:
                    return statuses.append(type(error).__name__)
                statuses.append(response.status_code)
                if response.is_success:
                    judged.append(size)
                    size = next(sizes)
                else:
                    over.wait(float(response.headers.get("retry-after", 1)))
            return None

        cpus = joblib.cpu_count()
        seconds_a_photo(12, cpus, 1)
        best = {
            12: min(seconds_a_photo(12, 1, 2), seconds_a_photo(12, cpus, 3)),
            50: seconds_a_photo(50, cpus, 1),
            200: seconds_a_photo(200, 1, 1),
        }
        start = time.perf_counter()
        with ProcessPoolExecutor(1) as prober, ThreadPoolExecutor(arguments.clients) as pool:
            probing = prober.submit(probe, server.url, arguments.seconds)
            callers = [pool.submit(call) for _ in range(arguments.clients)]
            try:
                probes = probing.result()
            finally:
                over.set()
            for caller in callers:
                caller.result()
        share = sum(best[size] for size in judged) / (time.perf_counter() - start)
        peak = memory_mib(server.process.pid)

    table = Table()
    table.row("best seconds a photo, by megapixels", str({size: round(time, 2) for size, time in best.items()}))
    table.row("photos judged, by megapixels", str(dict(Counter(judged))))
    table.row("statuses", str(dict(Counter(statuses))), "200, 429, 503", set(statuses) <= {200, 429, 503})
    table.row("throughput against the best", f"{share:.0%}", "90%", share >= 0.9)
    table.row("peak memory", f"{peak:.0f} MiB", f"{CEILING_MIB} MiB", peak < CEILING_MIB)
    probes.sort()
    figure = f"median {1000 * probes[len(probes) // 2]:.0f} ms, slowest {1000 * probes[-1]:.0f} ms"
    table.row(f"{len(probes)} probes", figure, "100 ms", probes[-1] <= 0.1)
    table.exit()


if __name__ == "__main__":
    main()
