"""Quantities from twelve overlapping views of a wall, beside those of one photo of all of it.

python -m benchmarks.overlap PHOTO... [--tilt 0] [--keep FOLDER]

The views are four by three and share 40% of their sides. Each is tilted, turned, lit otherwise and compressed again.
Only the first is given a scale. With --tilt 0 they are plain crops.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from wallscan.measure.plane import WallPlane, project
from wallscan.schema.options import Options
from wallscan.settings import Settings
from wallscan.survey.run import run_survey
from wallscan.survey.workers import LocalWorkers

from benchmarks.targets import Table
from tests.shots import grid_of_poses, shoot
from tests.surveys import save, table
from tests.walls import encode

COLUMNS, ROWS, STEP = 4, 3, 0.6
MM_PER_PX = 0.25


def photograph(path, folder, tilt_deg):
    wall, rng = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), np.random.default_rng(0)
    sides = wall.shape[1::-1]
    size = tuple(
        2 * round(side / (1 + STEP * (count - 1)) / 2) for side, count in zip(sides, (COLUMNS, ROWS), strict=True)
    )
    poses = grid_of_poses(sides, size, COLUMNS, ROWS, rng, tilt_deg)
    files = {f"whole/{path.name}": path.read_bytes()}
    for number, homography in enumerate(poses, 1):
        if tilt_deg:
            files[f"views/{number:02}.png"] = encode(shoot(wall, homography, size, rng, light=0.2, noise=0, quality=92))
        else:
            left, top = project(np.linalg.inv(homography), np.zeros((1, 2)))[0].round().astype(int)
            files[f"views/{number:02}.png"] = encode(wall[top : top + size[1], left : left + size[0]])
    first_mm_per_px = MM_PER_PX * np.sqrt(WallPlane(np.linalg.inv(poses[0])).mm2_per_px(np.divide(size, 2)))
    files["photos.csv"] = f"file,mm_per_px\nwhole/{path.name},{MM_PER_PX}\nviews/01.png,{first_mm_per_px}\n".encode()
    save(folder, files)


def totals(rows, element):
    sums = Counter()
    for row in rows:
        for size in ("count", "length_mm", "area_mm2") if row["element"] == element else ():
            sums[row["defect"], size] += float(row.get(size, 1) or 0)
    return +sums


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--tilt", type=float, default=8, help="the most, in degrees")
    parser.add_argument("--keep", type=Path, help="keeps the surveys, so that another run need not inspect again")
    arguments, results, workers = parser.parse_args(), Table(), LocalWorkers(Settings.from_environment())
    with tempfile.TemporaryDirectory() as scratch:
        for path in arguments.photos:
            folder = (arguments.keep or Path(scratch)) / f"{path.stem}-{arguments.tilt:g}"
            if not folder.exists():
                photograph(path, folder / "photos", arguments.tilt)
            tally = run_survey(folder / "photos", folder / "out", workers, Options(), report_photos=0)
            results.row(
                path.name,
                f"{tally.on_maps} views on {tally.maps} map",
                "12 on 1",
                (tally.on_maps, tally.maps) == (12, 1),
            )
            whole, once = (totals(table(folder / "out", "quantities"), element) for element in ("whole", "views"))
            summed = totals(table(folder / "out", "findings"), "views")
            for defect, size in sorted(whole | once):
                ours, theirs = once[defect, size], whole[defect, size]
                figure = f"{ours:,.0f} for {theirs:,.0f}; summed {summed[defect, size]:,.0f}"
                target = () if size == "count" else ("within 10%", abs(ours - theirs) <= 0.1 * theirs)
                results.row(f"  {defect} {size}", figure, *target)
    results.exit()


if __name__ == "__main__":
    main()
