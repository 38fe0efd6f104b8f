"""Time writing up stored answers, by the command line and by HTTP, for a small and a large survey.

Every photo is a copy of one 12-megapixel wall with 20 bugholes, so none needs aligning. Each is marked as checked, and
one in ten has a finding rejected. The yardstick is reading the same results with `json.loads`.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from fastapi.testclient import TestClient
from wallscan import Options
from wallscan.api.app import create_app
from wallscan.schema.review import Reject, Review
from wallscan.schema.stored import StoredPhoto
from wallscan.settings import Settings
from wallscan.survey.claim import claim
from wallscan.survey.store import Survey

from benchmarks.targets import Table
from tests import walls
from tests.servers import WALLSCAN

PHOTOS_PER_ELEMENT = 100


def pitted_wall():
    wall = walls.damaged_wall(4000, 3000)
    for centre in np.random.default_rng(0).uniform(100, 2900, (17, 2)):
        wall.bughole(centre, 24)
    return wall


def make_survey(scratch, count, photo, answer):
    """Its results and reviews, as the HTTP call takes them."""
    (scratch / "wall.jpg").write_bytes(photo)
    reject = Reject(defect="spall", place=answer.defects["spall"].regions[0].polygon)
    stored = []
    with claim(scratch / "survey", scratch / "photos") as survey:
        for number in range(count):
            name = f"element-{number // PHOTOS_PER_ELEMENT}/{number}.jpg"
            (survey.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (survey.folder / name).symlink_to(scratch / "wall.jpg")
            result = StoredPhoto(file=name, answer=answer)
            review = Review(photo_sha256=answer.photo.sha256, checked=True, steps=[reject] * (number % 10 == 0))
            survey.write({survey.result_path(name): result, survey.review_path(name): review})
            stored.append(result.model_dump(mode="json", exclude_none=True) | {"review": review.model_dump()})
        survey.update_mark(finished=True)
    return json.dumps(stored)


def seconds(job):
    """Processor time of this process, which other work on the machine hardly changes."""
    start = time.process_time()
    job()
    return time.process_time() - start


def command(scratch, *flags):
    with subprocess.Popen([WALLSCAN, "report", "survey", *flags], cwd=scratch, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return f"{usage.ru_utime + usage.ru_stime:.1f} s"


def measure(table, api, scratch, count, results):
    def post(kind):
        api.post(f"/v1/report/stored?format={kind}", files={"results": (None, results)}).raise_for_status()

    yardstick = seconds(lambda: json.loads(results))
    table.row(f"{count} photos: json.loads of {len(results) / 1e6:.1f} MB", f"{yardstick:.2f} s")
    table.row("  list the survey", f"{seconds(lambda: Survey(scratch / 'survey').photos):.2f} s")
    table.row("  wallscan report, all four files", command(scratch))
    table.row("  the same with no pictures", command(scratch, "--report-photos", "0"))
    for kind in ("csv", "pdf"):
        table.row(f"  POST /v1/report/stored as {kind}", f"{seconds(lambda kind=kind: post(kind)):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--counts", type=int, nargs="+", default=[30, 3000])
    counts, wall, table = parser.parse_args().counts, pitted_wall(), Table()
    photo = wall.jpeg()
    answer = wall.inspector().inspect(photo, Options(mm_per_px=0.2))
    with TestClient(create_app(Settings(), wall.inspector().registry)) as api:
        for count in counts:
            with tempfile.TemporaryDirectory() as folder:
                measure(table, api, Path(folder), count, make_survey(Path(folder), count, photo, answer))
