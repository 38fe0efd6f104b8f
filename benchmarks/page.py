"""Time `wallscan review` and the page at 30 and 3,000 photos, in Chromium. A stand-in takes the model's place.

    python -m benchmarks.page [review] [page] [--photos 30 3000]

Each cell is the wall-clock time, and in brackets the processor time of the page's own thread.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright
from wallscan.api.app import create_app
from wallscan.schema.stored import StoredPhoto
from wallscan.settings import Settings
from wallscan.survey.folder import MARK, Mark, as_json
from wallscan.survey.store import Survey
from wallscan.survey.write_up import write_up

from tests import stand_ins, walls
from tests.servers import WALLSCAN, in_thread

STEPS = 10
SHOWN = """(name) => {
    const [image, title] = [".viewer > img", "#name"].map((part) => document.querySelector(part));
    return title.textContent !== name && !image.hidden && image.naturalWidth && document.querySelector(".finding");
}"""


class Tab:
    def __init__(self, browser):
        self.page, self.cells = browser.new_page(), {}
        self.page.set_default_timeout(900_000)
        self.metrics = self.page.context.new_cdp_session(self.page)
        self.metrics.send("Performance.enable", {"timeDomain": "threadTicks"})

    def _thread_seconds(self):
        metrics = self.metrics.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    @contextmanager
    def timed(self, label, count=1):
        own, start = self._thread_seconds(), time.perf_counter()
        yield
        wall_ms, own_ms = (
            1000 * spent / count for spent in (time.perf_counter() - start, self._thread_seconds() - own)
        )
        self.cells[label] = f"{wall_ms:,.0f} ({own_ms:,.0f})"

    def open(self, label, url):
        self.page.goto(url + "web/icon.svg")  # so that the page loads in the process whose time is read
        with self.timed(label):
            self.page.goto(url)
            self.page.wait_for_function(SHOWN, arg="")

    def go_through_photos(self):
        page = self.page
        with self.timed("check a photo, and see the next", STEPS):
            for _ in range(STEPS):
                name = page.inner_text("#name")
                page.keyboard.press("c")
                page.wait_for_function(SHOWN, arg=name)
        page.keyboard.press("j")
        number = page.get_attribute(".finding[aria-expanded=true]", "name")
        with self.timed("reject a finding, and see the result"):
            page.keyboard.press("x")
            page.wait_for_selector(f".finding[name={number}]", state="detached")


def write_survey(folder, count):
    """One 12-megapixel wall with a crack, a spall, a deposit and 100 bugholes, under ``count`` names."""
    wall = walls.damaged_wall(4000, 3000)
    for at in range(97):
        wall.bughole((1900 + 90 * (at % 5), 300 + 120 * (at // 5)), 30)
    (folder / "wall.jpg").write_bytes(wall.jpeg())
    answer = wall.inspector().inspect(folder / "wall.jpg")
    (folder / MARK).write_bytes(as_json(Mark(folder="photos", finished=True)))
    survey = Survey(folder)
    survey.folder.mkdir()
    for name in (f"{number:04}.jpg" for number in range(count)):
        os.link(folder / "wall.jpg", survey.folder / name)
        survey.save_result(name, StoredPhoto(file=name, answer=answer))
    write_up(survey, report_photos=0)


def review(tab, folder, count):
    write_survey(folder, count)
    with subprocess.Popen([WALLSCAN, "review", folder, "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        try:
            with tab.timed("start the command"):
                url = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            tab.open("open the page, to the first findings", url)
            tab.go_through_photos()
        finally:
            server.kill()


def page(tab, folder, count):
    """Small photos, so that the time is the page's."""
    paths = [folder / f"{number:04}.png" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_bytes(stand_ins.encode(stand_ins.wall(2 + number % 7)))
    with in_thread(create_app(Settings(), stand_ins.registry())) as url:
        tab.page.goto(url)
        tab.page.wait_for_selector("#welcome")
        with tab.timed("add and inspect, for each photo", count):
            tab.page.set_input_files("#files", paths)
            tab.page.wait_for_function("() => document.querySelector('#photos:has(li):not([aria-busy])')", polling=500)
        tab.open("reload, to the first findings", url + "/")
        tab.go_through_photos()
        with tab.timed("download the CSV"), tab.page.expect_download():
            tab.page.click("[data-format=csv]")
        tab.page.close()


def main():
    cases = {"review": review, "page": page}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(cases), help="review, page or both")
    parser.add_argument("--photos", type=int, nargs="+", default=[30, 3000])
    arguments = parser.parse_args()
    print(f"{'Milliseconds':50}", *(f"{count:>11,} photos" for count in arguments.photos))
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for case in arguments.cases:
            tabs = [Tab(browser) for _ in arguments.photos]
            for tab, count in zip(tabs, arguments.photos, strict=True):
                with tempfile.TemporaryDirectory() as folder:
                    cases[case](tab, Path(folder), count)
            for label in tabs[0].cells:
                print(f"{f'{case}: {label}':50}", *(f"{tab.cells[label]:>18}" for tab in tabs), flush=True)


if __name__ == "__main__":
    main()
