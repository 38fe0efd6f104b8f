"""Quantities from twelve overlapping views of a wall, beside those of one photo of all of it.

python -m benchmarks.overlap PHOTO... [--zoom 0.44] [--same-findings] [--keep FOLDER]

The views are four by three and share 40% of their sides. Each is tilted by up to 8 degrees, turned, lit otherwise and
compressed again. Only the first is given a scale.

A model reduces a large photo, so it finds finer things in the views. --zoom reduces the views as well. With
--same-findings the model sees only the whole photo and each view gets its share of those masks, which leaves the
error of aligning, scaling and joining alone.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch
from zlib import crc32

import cv2
import numpy as np
from wallscan import Inspector
from wallscan.align.homography import zoom_matrix
from wallscan.measure.plane import WallPlane
from wallscan.photo import decode_photo
from wallscan.schema.options import Options
from wallscan.settings import Settings
from wallscan.survey.run import run_survey
from wallscan.survey.workers import LocalWorkers

from benchmarks.targets import Table
from tests.shots import grid_of_poses, shoot
from tests.stand_ins import registry
from tests.surveys import save, table
from tests.walls import KnownHeat, encode

GRID, STEP = (4, 3), 0.6
MM_PER_PX = 0.25


def photograph(path, folder, zoom):
    """Write the photos. Gives each one's homography from the wall, by the checksum of its pixels."""
    wall, rng = decode_photo(path.read_bytes()).rgb, np.random.default_rng(0)
    sides = wall.shape[1::-1]
    size = tuple(np.rint(np.multiply(sides, zoom) / (1 + STEP * (np.array(GRID) - 1))).astype(int).tolist())
    reduced = cv2.resize(wall, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    poses = grid_of_poses(reduced.shape[1::-1], size, *GRID, rng)
    views = [shoot(reduced, each, size, rng, light=0.2, noise=0, quality=92) for each in poses]
    poses = [each @ zoom_matrix(zoom) for each in poses]
    first_mm_per_px = MM_PER_PX * np.sqrt(WallPlane(np.linalg.inv(poses[0])).mm2_per_px(np.divide(size, 2)))
    scales = f"file,mm_per_px\nwhole/{path.name},{MM_PER_PX}\nviews/01.png,{first_mm_per_px}\n"
    save(folder, {f"views/{number:02}.png": encode(view) for number, view in enumerate(views, 1)})
    save(folder, {f"whole/{path.name}": path.read_bytes(), "photos.csv": scales.encode()})
    return dict(zip(map(crc32, (wall, *views)), (np.eye(3), *poses), strict=True))


class SameFindings:
    def __init__(self, path, poses):
        answer = Inspector().inspect(path, Options(mask="rle"))
        self.masks = {defect: 255 * np.uint8(found.mask_array()) for defect, found in answer.defects.items()}
        self.poses = poses

    def detect(self, rgb, defects):
        homography, size = self.poses[crc32(rgb)], rgb.shape[1::-1]
        heats = {defect: cv2.warpPerspective(mask, homography, size) for defect, mask in self.masks.items()}
        return KnownHeat(heats).detect(rgb, defects)


def workers_with(detector):
    with patch.object(Settings, "load_registry", lambda _: registry(detector)):
        return LocalWorkers(Settings.from_environment())


def totals(rows, element):
    sums = Counter()
    for row in rows:
        for size in ("count", "length_mm", "area_mm2") if row["element"] == element else ():
            sums[row["defect"], size] += float(row.get(size, 1) or 0)
    return +sums


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--zoom", type=float, default=1)
    parser.add_argument("--same-findings", action="store_true")
    parser.add_argument("--keep", type=Path, help="keeps the surveys, so that another run need not inspect again")
    arguments, results = parser.parse_args(), Table()
    with tempfile.TemporaryDirectory() as scratch:
        for path in arguments.photos:
            folder = (arguments.keep or Path(scratch)) / f"{path.stem}-{arguments.zoom:g}-{arguments.same_findings}"
            poses = photograph(path, folder / "photos", arguments.zoom)
            same = arguments.same_findings
            workers = workers_with(SameFindings(path, poses)) if same else LocalWorkers(Settings.from_environment())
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
