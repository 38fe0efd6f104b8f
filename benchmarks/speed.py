"""Time each feature through each interface, against a bare cv2.imdecode of the same photo."""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import cv2
import joblib
import numpy as np
import psutil
from wallscan import Client, Options

from benchmarks.photos import Photos, add_photo_argument
from benchmarks.references import reference_seconds
from benchmarks.targets import Table, memory_mib, reset_peak
from tests.servers import WALLSCAN, Server

EVERYTHING = {"mask": "png", "overlay": True, "mm_per_px": 0.2}
DECODES_AT_MOST = {"steerable": 8, "gabor": 40, "rgb": 4}
NETWORK_DECODES = {"wallnet": 8, "wallnet-lite": 5}
CORE, FURTHER = {}, {}


def case(group):
    return lambda function: group.setdefault(function.__name__, function)


class Bench(Table):
    def __init__(self, server, api, photos, repeats, cpu_time):
        super().__init__()
        self.server, self.api, self.photos, self.repeats = server, api, photos, repeats
        self.service, self.own = psutil.Process(server.process.pid), psutil.Process()
        self.clock = self.cpu_seconds if cpu_time else time.perf_counter

    def cpu_seconds(self):
        return time.process_time() + sum(self.own.cpu_times()[2:4]) + sum(self.service.cpu_times()[:2])

    def once(self, action):
        start = self.clock()
        action()
        return self.clock() - start

    def seconds(self, action, repeats=None):
        """The median, after one run to warm up."""
        action()
        return statistics.median(self.once(action) for _ in range(repeats or self.repeats))

    def post(self, photo, path="/v1/inspect", **options):
        return self.api.post(path, params=options, files={"file": photo}).raise_for_status()

    def against_decode(self, name, photo, action, at_most=None):
        seconds = self.seconds(action)
        decode = self.seconds(lambda: cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_COLOR), 5)
        figure = f"{seconds:.3f} s = {seconds / decode:.1f} decodes of {decode:.4f} s"
        self.row(name, figure, f"{at_most} decodes" if at_most else "", at_most and seconds <= at_most * decode)
        return seconds

    def request(self, name, photo, path="/v1/inspect", at_most=None, **options):
        return self.against_decode(name, photo, lambda: self.post(photo, path, **options), at_most)

    def per_second(self, photo, count, clients, **call):
        with ThreadPoolExecutor(clients) as pool:
            return count / self.once(lambda: list(pool.map(partial(self.post, **call), [photo] * count)))


@case(CORE)
def inspect(bench):
    for model, decodes in NETWORK_DECODES.items():
        bench.request(f"12 MP: {model}", bench.photos.jpeg(12), at_most=decodes, model=model)
        name = "  with masks, overlay and scale"
        bench.request(name, bench.photos.jpeg(12), at_most=decodes + 2.5, model=model, **EVERYTHING)


@case(CORE)
def models(bench):
    references = reference_seconds(bench.photos.pixels(12))
    for model in bench.api.get("/v1/models").json()["models"]:
        name, path = model["name"], f"/v1/classify/{model['tasks'][0]}"
        reset_peak(bench.service.pid)
        seconds = bench.request(
            f"12 MP: {name}", bench.photos.jpeg(12), path, DECODES_AT_MOST.get(name.split("-")[0]), model=name
        )
        if name in references:
            bench.row("  plain reference", f"{references[name]:.0f} s = {references[name] / seconds:.0f} times ours")
        peak = memory_mib(bench.service.pid)
        bench.row("  peak memory", f"{peak:.0f} MiB", "1024 MiB", peak < 1024)


@case(CORE)
def small(bench):
    photo = bench.photos.jpeg(0.04)
    for model, path, least in (
        ("wallnet", "/v1/inspect", 25),
        ("wallnet-lite", "/v1/inspect", 100),
        ("steerable-lssvm", "/v1/classify/crack-spall", 100),
    ):
        call = {"path": path, "model": model}
        rate = bench.per_second(photo, max(8, round(4 * bench.per_second(photo, 8, 4, **call))), 4, **call)
        bench.row(f"200x200, 4 clients: {model}", f"{rate:.1f} requests/s", str(least), rate >= least)


@case(CORE)
def scaling(bench):
    few, many = (bench.request(f"{size} MP", bench.photos.jpeg(size), **EVERYTHING) for size in (5, 50))
    bench.row("50 MP against 5", f"{many / few:.1f} times", "11", many <= 11 * few)


@case(CORE)
def findings(bench):
    counts, seconds = [], []
    for drawn in (50, 5000):
        photo = bench.photos.jpeg(12, drawn)
        counts.append(sum(found["count"] for found in bench.post(photo).json()["defects"].values()))
        seconds.append(bench.request(f"12 MP: {counts[-1]} findings of {drawn} drawn", photo, **EVERYTHING))
    comparable = counts[1] >= 4000 and counts[0] <= 100
    figure = f"{seconds[1] / seconds[0]:.2f} times" + ("" if comparable else "; the counts are too far off")
    bench.row("5,000 findings against 50", figure, "2", comparable and seconds[1] <= 2 * seconds[0])


@case(CORE)
def start(bench):
    server = Server()
    ready = bench.once(lambda: server.start().kill())
    server.folder.cleanup()
    bench.row("start to ready", f"{ready:.2f} s", "3 s", ready <= 3)
    helped = bench.seconds(lambda: run("--help"))
    bench.row("wallscan --help", f"{helped:.2f} s", "0.3 s", helped <= 0.3)


@case(CORE)
def survey(bench):
    """The pace of a long survey: its time for many photos less its time for a few, which is mostly start-up."""
    photo, cpus = bench.photos.jpeg(12), joblib.cpu_count()
    few, many = cpus, 7 * cpus

    def surveyed(count):
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "in").mkdir()
            for number in range(count):
                Path(scratch, "in", f"{number}.jpg").write_bytes(photo)
            return bench.once(lambda: run("survey", "in", "--out", "out", "--report-photos", "1", cwd=scratch))

    best = bench.per_second(photo, many - few, 2 * cpus)
    long, short = surveyed(many), surveyed(few)
    rate = (many - few) / (long - short)
    bench.row("survey: start-up and report", f"{short - few / rate:.1f} s")
    bench.row("survey, 12 MP", f"{rate:.2f} photos/s; the service {best:.2f}", "90%", rate >= 0.9 * best)


@case(FURTHER)
def features(bench):
    photo = bench.photos.jpeg(12)
    for options in ({}, {"mask": "png"}, {"mask": "rle"}, {"overlay": True}, {"mm_per_px": 0.2}):
        bench.request(f"12 MP: {options or 'plain'}", photo, **options)
    marked = bench.photos.jpeg(12, "marker")
    assert bench.post(marked).json()["scale"]["source"] == "marker"
    bench.request("12 MP: scale from a marker", marked)
    for kind in ("pdf", "csv", "coco", "geojson", "dxf"):
        bench.request(f"12 MP: report as {kind}", photo, "/v1/report", format=kind, mm_per_px=0.2)


@case(FURTHER)
def sizes(bench):
    for size in (0.04, 1, 12, 50):
        jpeg = bench.photos.jpeg(size)
        bench.request(f"{size} MP: JPEG", jpeg, **EVERYTHING)
        bench.request(f"{size} MP: JPEG, clean wall", bench.photos.jpeg(size, "clean"), **EVERYTHING)
        name = f"{size} MP: HEIC, in decodes of the JPEG"
        bench.against_decode(name, jpeg, partial(bench.post, bench.photos.heic(size), **EVERYTHING))


@case(FURTHER)
def interfaces(bench):
    photo = bench.photos.jpeg(12)
    with tempfile.TemporaryDirectory() as scratch, Client(bench.server.url, trust_env=False) as client:
        Path(scratch, "wall.jpg").write_bytes(photo)
        command = ("inspect", "wall.jpg", "--json", "--mask", "png", "--overlays", "out", "--mm-per-px", "0.2")
        for name, action in {
            "Client": lambda: client.inspect(photo, Options(**EVERYTHING)),
            "wallscan inspect --url": lambda: run(*command, "--url", bench.server.url, cwd=scratch),
            "wallscan inspect, with start-up": lambda: run(*command, cwd=scratch),
        }.items():
            bench.against_decode(f"12 MP: {name}", photo, action)


@case(FURTHER)
def page(bench):
    """From choosing a photo to seeing its findings."""
    if not (chromium := shutil.which("chromium")) or not find_spec("playwright"):
        bench.row("12 MP: the page", "not run: needs chromium and `make dev`")
        return
    from playwright.sync_api import sync_playwright

    photo = bench.photos.jpeg(12)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        (path := Path(scratch, "wall.jpg")).write_bytes(photo)
        tab = driver.chromium.launch(executable_path=chromium).new_page()
        tab.goto(bench.server.url)

        def add_photo():
            tab.set_input_files("#files", path)
            tab.wait_for_selector("#overlay:enabled", timeout=300_000)

        bench.against_decode("12 MP: the page", photo, add_photo)


def run(*arguments, cwd=None):
    subprocess.run([WALLSCAN, *arguments], cwd=cwd, check=True, capture_output=True)


def main():
    cases = CORE | FURTHER
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"by default {', '.join(CORE)}; also {', '.join(FURTHER)}, or all")
    add_photo_argument(parser)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cpu-time", action="store_true", help="count processor time, for a busy machine")
    arguments = parser.parse_args()
    chosen = list(cases) if "all" in arguments.cases else arguments.cases or list(CORE)
    if unknown := set(chosen) - set(cases):
        parser.error(f"no such case: {', '.join(unknown)}")
    photos = Photos(arguments.photo)
    print(f"{photos.name}, {joblib.cpu_count()} cores, {'processor' if arguments.cpu_time else 'wall-clock'} time")
    with Server() as server, server.client() as api:
        bench = Bench(server, api, photos, arguments.repeats, arguments.cpu_time)
        for name in chosen:
            cases[name](bench)
    bench.exit()


if __name__ == "__main__":
    main()
