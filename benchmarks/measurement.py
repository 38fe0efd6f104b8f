"""How right the measurements are on rendered walls, whose truth is exact.

    python -m benchmarks.measurement [--textures FOLDER] [--model wallnet]

Without ``--model`` the masks are the truth, drawn wider as a model draws them.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from wallscan.inspector import Inspector
from wallscan.measure.plane import project
from wallscan.schema.answer import Inspection
from wallscan.schema.options import Options
from wallscan.vocabulary import Defect

from tests.walls import Wall, meander

SIDE_PX = 448
CAMERAS = ("blurred in sRGB", "blurred in linear light and sharpened")


class Bench:
    def __init__(self, textures: Path | None, model: str | None, seed: int) -> None:
        self.rng: Generator = np.random.default_rng(seed)
        self.textures = (
            [cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) for path in sorted(textures.glob("*.jpg"))] if textures else []
        )
        self.inspector, self.options = Inspector() if model else None, Options(model=model)

    def wall(self, width: int = SIDE_PX, height: int = SIDE_PX) -> Wall:
        texture = None
        if self.textures:
            photo = self.textures[self.rng.integers(len(self.textures))]
            photo = np.pad(
                photo,
                [(0, max(0, need - has)) for need, has in zip((height, width, 3), photo.shape, strict=True)],
                "reflect",
            )
            y, x = self.rng.integers(np.subtract(photo.shape[:2], (height, width)) + 1)
            texture = photo[y : y + height, x : x + width]
        return Wall(width, height, self.rng.integers(2**31), texture)

    def inspect(self, wall: Wall, phone: bool = False) -> Inspection:
        blur_px, noise, quality = self.rng.uniform((0.5, 1, 75), (1.3, 4, 96))
        photo = wall.jpeg(int(quality), blur_px=blur_px, noise=noise, phone=phone)
        return (self.inspector or wall.inspector()).inspect(photo, self.options)

    def cracks(self, count: int, phone: bool) -> None:
        rows = []
        for width_px in np.geomspace(1, 20, count):
            angle, length_px = self.rng.uniform(0, 360), 380
            line = meander((0, 0), angle, length_px, self.rng)
            line += SIDE_PX / 2 - (line.min(0) + line.max(0)) / 2
            wall = self.wall().crack(line, width_px, self.rng.uniform(0.6, 0.9))
            found = self.inspect(wall, phone).defects[Defect.CRACK].regions
            if found:
                crack = found[0]
                mean = crack.mean_width_px, crack.mean_width_uncertainty_px
                greatest = crack.max_width_px, crack.max_width_uncertainty_px
                rows.append((width_px, *mean, *greatest, crack.length_px / length_px - 1))
        truth, mean, mean_doubt, greatest, greatest_doubt, length_error = np.array(rows).T
        print(f"Cracks, {CAMERAS[phone]}: {len(rows)} of {count} found")
        for low, high in ((1, 2), (2, 4), (4, 8), (8, 20), (1, 20)):
            band = (truth >= low) & (truth <= high)
            if not band.any():
                continue
            cells = [f"  {low}-{high} px".ljust(10)]
            for name, width, doubt in (("mean", mean, mean_doubt), ("greatest", greatest, greatest_doubt)):
                error = (width - truth)[band]
                against_target = np.median(np.abs(error) / np.maximum(0.25, 0.07 * truth[band]))
                cells.append(
                    f"{name}: median error {np.median(np.abs(error)):.2f} px ({against_target:.2f} of the target), "
                    f"bias {np.median(error):+.2f}, "
                    f"{np.mean(np.abs(error) <= doubt[band]):4.0%} inside ±{np.median(doubt[band]):.2f};"
                )
            print(*cells)
        _show("  length", length_error, 0.03)

    def bugholes(self, count: int) -> None:
        errors, drawn = [], 0
        for _ in range(count):
            wall = self.wall()
            centres = np.mgrid[60:SIDE_PX:110, 60:SIDE_PX:110].reshape(2, -1).T + self.rng.uniform(-9, 9, (16, 2))
            diameters = self.rng.permutation(np.geomspace(8, 40, 16))
            for centre, diameter in zip(centres, diameters, strict=True):
                wall.bughole(centre, diameter)
            wall.masks[Defect.BUGHOLE] = cv2.dilate(wall.masks[Defect.BUGHOLE], None, iterations=self.rng.integers(3))
            drawn += len(centres)
            for void in self.inspect(wall).defects[Defect.BUGHOLE].regions:
                apart = np.hypot(*(centres - np.reshape(void.box_xyxy, (2, 2)).mean(0)).T)
                if apart.min() < diameters[apart.argmin()] / 2:
                    errors.append(void.diameter_px / diameters[apart.argmin()] - 1)
        _show(f"Bughole diameter, 8-40 px, {len(errors)} of {drawn} found", np.array(errors), 0.1)

    def markers(self, count: int) -> None:
        errors = []
        for tilt_deg in np.linspace(0, 40, count):
            mm_per_px, centre = self.rng.uniform(0.4, 0.9), self.rng.uniform((450, 350), (750, 550))
            wall = self.wall(1200, 900).card(centre, mm_per_px, self.rng.uniform(0, 360))
            wall.tilt(tilt_deg, self.rng.uniform(0, 360))
            if scale := self.inspect(wall).scale:
                ring = centre + np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 0)]) * 200 / mm_per_px
                on_wall = project(np.array(scale.homography), project(wall.to_photo, ring))
                sides = np.hypot(*np.diff(on_wall, axis=0).T) / (200 * 2**0.5) - 1
                errors.append(sides[np.abs(sides).argmax()])
        _show(
            f"Marker scale 200 mm from the card, 0-40 degrees, {len(errors)} of {count} found", np.array(errors), 0.02
        )


def _show(name: str, errors: np.ndarray, target: float) -> None:
    size = np.abs(errors)
    print(
        f"{name}: median error {np.median(size):.1%}, bias {np.median(errors):+.1%}, worst {size.max():.1%}, "
        f"{np.mean(size <= target):.0%} within {target:.0%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--textures", type=Path, help="a folder of JPEG photos of sound walls to draw on")
    parser.add_argument("--model", help="take the masks from this model")
    parser.add_argument("--walls", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    bench = Bench(args.textures, args.model, args.seed)
    bench.cracks(args.walls, phone=False)
    bench.cracks(args.walls, phone=True)
    bench.bugholes(args.walls // 10)
    bench.markers(args.walls // 6)


if __name__ == "__main__":
    main()
