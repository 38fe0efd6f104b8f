"""The time that aligning and mapping add to a survey of 30 and of 300 overlapping photos, here and on Dask.

python -m benchmarks.overlap_time

The photos are of one rendered wall, and as large as the views that any photo is aligned on. A stand-in model finds
their cracks, and its time is left out.
"""

import argparse
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import distributed
import numpy as np
from wallscan.schema.options import Options
from wallscan.settings import Settings
from wallscan.site import Site
from wallscan.site.alignment import Aligner
from wallscan.survey.folder import ALIGNMENT
from wallscan.survey.run import run_survey
from wallscan.survey.store import LINKS, Survey
from wallscan.survey.workers import LocalWorkers, open_workers
from wallscan.survey.write_up import write_up

from benchmarks.targets import Table
from tests import stand_ins
from tests.shots import grid_of_poses, shoot
from tests.surveys import save
from tests.walls import Wall, encode, meander

SIZE, STEP_PX, PANEL_PX = (692, 520), (415, 312), 600
GRIDS = {30: (6, 5), 300: (20, 15)}


def panel(seed):
    wall = Wall(PANEL_PX, PANEL_PX, seed)
    return wall.crack(meander((100, 300), wall.rng.uniform(-25, 25), 420, wall.rng), 4, darkness=0.95).rgb()


def photograph(folder, columns, rows):
    sides = np.add(SIZE, np.multiply(STEP_PX, (columns - 1, rows - 1)))
    across, down = sides // PANEL_PX + 1
    wall = np.vstack([np.hstack([panel(row * across + column) for column in range(across)]) for row in range(down)])
    rng = np.random.default_rng(0)
    poses = grid_of_poses(sides, SIZE, columns, rows, rng)
    save(folder, {f"{at:03}.jpg": encode(shoot(wall, each, SIZE, rng), ".jpg") for at, each in enumerate(poses)})


def seconds(job, *arguments):
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def align_anew(out, workers):
    (out / ALIGNMENT / LINKS).unlink()
    return seconds(lambda: Site(Survey(out), Aligner(workers.parallelism, workers.run)).not_aligned)


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    results, settings, times = Table(), Settings.from_environment(), {}
    with patch.object(Settings, "load_registry", lambda _: stand_ins.registry()):
        here = LocalWorkers(settings)
    shape = {"n_workers": settings.cpus, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        tempfile.TemporaryDirectory() as scratch,
        distributed.LocalCluster(**shape) as cluster,
        open_workers(cluster.scheduler_address, settings) as dask,
    ):
        for count, grid in GRIDS.items():
            photos, out = Path(scratch, f"photos-{count}"), Path(scratch, f"out-{count}")
            photograph(photos, *grid)
            tally = run_survey(photos, out, here, Options(mm_per_px=0.5), report_photos=0)
            aligned = Survey(out).aligned()[""]
            figure = f"{tally.on_maps} on {tally.maps} map; {len(aligned.links) + len(aligned.refused)} pairs tried"
            results.row(f"{count} photos", figure, "all on 1", (tally.on_maps, tally.maps) == (count, 1))
            if not times:
                align_anew(out, dask)  # the workers import wallscan
            times[count] = {
                "aligning": align_anew(out, here),
                "aligning on Dask": align_anew(out, dask),
                "reporting again": seconds(write_up, Survey(out)),
            }
    for job in times[30]:
        few, many = times[30][job], times[300][job]
        results.row(job, f"{few:.1f} s, {many:.1f} s: {many / few:.1f} times", "under 15 times", many < 15 * few)
    results.exit()


if __name__ == "__main__":
    main()
