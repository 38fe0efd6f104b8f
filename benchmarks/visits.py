"""How often a comparison is right, on real photos that are taken again from elsewhere, in other light.

    python -m benchmarks.visits CORPUS [--split val] [--large FOLDER] [--cache FOLDER] [--pairs 60] [CASE...]

A retake is up to 25 degrees off, 0.7 to 1.4 times as large, blurred by up to 1.3 px, lit differently and saved at JPEG
quality 60 to 95. Real cracks are opened, or their darkest pixels are spread, which adds little to a faint one; or
their end is painted out.
Synthetic cracks, whose change is exact, are drawn on real sound walls.
"""

import argparse
import csv
import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from skimage.morphology import skeletonize
from wallscan.arrays import ByteImage, RgbImage
from wallscan.compare import Visit, compare_visits
from wallscan.inspector import Inspector
from wallscan.measure.plane import WallPlane, project
from wallscan.photo import Photo, decode_photo
from wallscan.schema.answer import Inspection
from wallscan.schema.comparison import Comparison
from wallscan.schema.options import Options
from wallscan.vocabulary import Defect

from benchmarks.measurement_real import largest_piece
from tests.shots import pose, shoot
from tests.walls import Wall, meander

CRACKED = ("deepcrack", "khanh", "crackseg", "uav75", "tunnel", "dacl10k")
MIXED = (*CRACKED, "bd3", "mdmcs", "sdnet", "brickwork")
Scenes = tuple[RgbImage, RgbImage]  # the wall at each visit


@dataclass(frozen=True)
class Source:
    rgb: RgbImage
    crack: ByteImage | None  # its largest crack, with the pieces that nearly touch it


def retake(scene: RgbImage, rng: Generator, blur_px: float = 0) -> tuple[RgbImage, np.ndarray]:
    size = scene.shape[1::-1]
    centre = np.multiply(size, rng.uniform(0.45, 0.55, 2))
    zoom, tilt_deg, axis_deg, roll_deg = rng.uniform((np.log(0.7), 0, 0, -8), (np.log(1.4), 25, 360, 8))
    homography = pose(size, centre, np.exp(zoom), tilt_deg, axis_deg, roll_deg)
    blur_px, light, quality = rng.uniform((blur_px + 0.01, 0, 60), (blur_px + 1.3, 1, 96))
    return shoot(scene, homography, size, rng, blur_px, light, quality=int(quality)), homography


def unchanged(source: Source, rng: Generator) -> Scenes:
    return source.rgb, source.rgb


def opened(source: Source, rng: Generator) -> Scenes:
    """The wall on each side moves 1 px away from the crack's darkest line, and the gap is dark."""
    grey = cv2.GaussianBlur(cv2.cvtColor(source.rgb, cv2.COLOR_RGB2GRAY), (0, 0), 1)
    darkest = (source.crack > 0) & (grey <= cv2.blur(grey, (15, 15)))
    line = skeletonize(cv2.morphologyEx(np.uint8(darkest), cv2.MORPH_CLOSE, np.ones((5, 5))) > 0)
    away = cv2.distanceTransform(np.uint8(~line), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    down, across = np.gradient(away) * np.exp(-away / 20)
    moved = cv2.remap(
        source.rgb, -across, -down, cv2.INTER_CUBIC | cv2.WARP_RELATIVE_MAP, borderMode=cv2.BORDER_REFLECT
    )
    gap = cv2.GaussianBlur((1.5 - away).clip(0, 1), (0, 0), 0.6)[..., None]
    inside = min(np.quantile(grey[line], 0.25), 0.25 * grey.mean())
    return source.rgb, np.where(away[..., None] < 60, moved + gap * (inside - moved), source.rgb).astype(np.uint8)


def spread(source: Source, rng: Generator) -> Scenes:
    darker = cv2.erode(source.rgb, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    darker = cv2.addWeighted(darker, 0.6, cv2.erode(source.rgb, None), 0.4, 0)  # a disc, 1 px in each direction
    return source.rgb, cv2.copyTo(darker, cv2.dilate(source.crack, None, iterations=2), source.rgb.copy())


def lengthened(source: Source, rng: Generator) -> Scenes:
    """The sixth at the end that lies nearer the photo's middle is missing at first."""
    places = np.argwhere(source.crack)
    along = (places - places.mean(0)) @ np.linalg.eigh(np.cov(places.T))[1][:, -1]
    ends = [places[sign * along > (sign * along).max() - np.ptp(along) / 6] for sign in (-1, 1)]
    end = np.zeros_like(source.crack)
    end[tuple(min(ends, key=lambda end: np.abs(end.mean(0) / source.crack.shape - 0.5).max()).T)] = 255
    return cv2.inpaint(source.rgb, cv2.dilate(end, None, iterations=3), 5, cv2.INPAINT_TELEA), source.rgb


def drawn(source: Source, rng: Generator, wider_px: float = 0, longer: float = 0, new: bool = False) -> Scenes:
    size = np.array(source.rgb.shape[1::-1])
    line = meander((0, 0), rng.uniform(0, 360), 0.6 * size.min(), rng)
    line += size / 2 - (line.min(0) + line.max(0)) / 2
    width_px, darkness = np.exp(rng.uniform(np.log(1), np.log(8))) * max(1, size.max() / 2500), rng.uniform(0.6, 0.9)
    before = Wall(texture=source.rgb)
    if not new:
        before.crack(line[: round(len(line) / (1 + longer))], width_px, darkness)
    after = Wall(texture=source.rgb).crack(line, width_px + wider_px, darkness)
    return before.rgb(noise=0), after.rgb(noise=0)


def covered(source: Source, rng: Generator) -> Scenes:
    """A sheet hides the middle of the crack at first."""
    y, x = np.median(np.argwhere(source.crack), axis=0).astype(int).tolist()
    half, shade = min(source.crack.shape) // 6, rng.uniform(40, 240, 1).repeat(3).tolist()
    return cv2.rectangle(source.rgb.copy(), (x - half, y - half), (x + half, y + half), shade, -1), source.rgb


CASES: dict[str, tuple[str, Callable[[Source, Generator], Scenes]]] = {
    "unchanged": ("any", unchanged),
    "covered": ("cracked", covered),
    "blurred": ("cracked", unchanged),
    "real+2px": ("cracked", opened),
    "spread+2px": ("cracked", spread),
    "real+20%": ("cracked", lengthened),
    **{f"drawn+{px}px": ("sound", partial(drawn, wider_px=px)) for px in (0, 0.5, 1, 2)},
    **{f"drawn+{share:.0%}": ("sound", partial(drawn, longer=share)) for share in (0.1, 0.2)},
    "drawn-new": ("sound", partial(drawn, new=True)),
}


def corpus_photos(corpus: Path, split: str, kind: str) -> Iterator[Source]:
    """From each source in turn."""
    with (corpus / "index.csv").open(newline="") as index:
        rows = [row for row in csv.DictReader(index) if row["split"] == split and "rotated" not in row["tags"]]
    np.random.default_rng(0).shuffle(rows)
    wanted = {
        "any": lambda row: row["source"] in MIXED and "1" in (row[defect] for defect in Defect),
        "cracked": lambda row: row["source"] in CRACKED and row["crack"] == "1" and "crack" in row["masked"],
        "sound": lambda row: row["source"] in MIXED and row["crack"] == "0" and row["spall"] != "1",
    }[kind]
    turns, counts = [], Counter[str]()
    for row in filter(wanted, rows):
        counts[row["source"]] += 1
        turns.append((counts[row["source"]], row))
    for _, row in sorted(turns, key=lambda turn: turn[0]):
        mask = cv2.imread(str(corpus / row["mask"]), cv2.IMREAD_GRAYSCALE) & 1 if kind == "cracked" else None
        yield Source(
            decode_photo((corpus / row["image"]).read_bytes()).rgb,
            mask if mask is None else mask * largest_piece(cv2.dilate(mask, None, iterations=10)),
        )


class Bench:
    def __init__(self, model: str | None, cache: Path | None) -> None:
        self.inspector, self.options, self.cache = Inspector(), Options(model=model), cache

    def visit(self, rgb: RgbImage) -> Visit:
        photo = Photo(rgb, hashlib.sha256(rgb.tobytes()).hexdigest())
        stored = self.cache / f"{photo.sha256}.json" if self.cache else None
        if stored and stored.exists():
            return Visit.of(rgb, Inspection.model_validate_json(stored.read_bytes()))
        visit = Visit.of(rgb, self.inspector.inspect(photo, self.options))
        if stored:
            stored.write_text(visit.answer.model_dump_json(exclude_none=True))
        return visit

    def visits(self, case: str, sources: Iterator[Source]) -> Iterator[tuple[Visit, Visit]]:
        """Pairs whose later photo shows most of what changed."""
        for seed, source in enumerate(sources):
            rng = np.random.default_rng(seed)
            before, scene = CASES[case][1](source, rng)
            changed = np.argwhere((before != scene).any(2))[:, ::-1]
            for _ in range(20):
                after, homography = retake(scene, rng, 4 if case == "blurred" else 0)
                there = project(homography, changed)
                if ((there > 0) & (there < after.shape[1::-1])).all(1).sum() >= 0.8 * len(changed):
                    yield self.visit(before), self.visit(after)
                    break


def show(case: str, comparisons: list[Comparison]) -> None:
    verdicts = Counter(comparison.verdict for comparison in comparisons)
    cells = [
        f"{verdict} {verdicts[verdict] / len(comparisons):.0%}" for verdict in ("grown", "unchanged", "cannot_tell")
    ]
    cells.append(f"not aligned {np.mean([not comparison.aligned for comparison in comparisons]):.0%}")
    if case == "unchanged" or case.endswith("px"):
        true_px = float(case.partition("+")[2].removesuffix("px") or 0)
        largest = [
            (change.width_change_px - true_px, change.width_change_uncertainty_px)
            for comparison in comparisons
            for change in comparison.changes
            if "C1" in change.after and change.width_change_px is not None
        ]
        errors, doubts = np.reshape(largest, (-1, 2)).T
        cells.append(
            f"change of width off by a median {np.median(abs(errors)):.2f} px, "
            f"{np.mean(abs(errors) <= doubts):.0%} inside ±{np.median(doubts):.2f}"
        )
    print(f"{case}, {len(comparisons)} pairs:", ", ".join(cells), flush=True)
    if case == "unchanged":
        agree = [same for comparison in comparisons for same in _greatest_widths_agree(comparison)]
        print(f"  the greatest width repeats within its uncertainty in {np.mean(agree):.0%} of {len(agree)}")


def _greatest_widths_agree(comparison: Comparison) -> Iterator[bool]:
    """Where both photos have a crack, and each shows the place of the other's greatest width."""
    visits = comparison.before, comparison.after
    cracks = [[crack for crack in answer.defects[Defect.CRACK].regions if crack.max_width_px] for answer in visits]
    if not comparison.aligned or not all(cracks):
        return
    widest = [max(found, key=lambda crack: crack.max_width_px) for found in cracks]
    forth = np.array(comparison.homography)
    for crack, mapping, other in zip(widest, (forth, np.linalg.inv(forth)), visits[::-1], strict=True):
        there = project(mapping, np.array([crack.max_width_xy]))[0]
        if not ((there > 0) & (there < (other.photo.width, other.photo.height))).all():
            return
    place, angle = np.array([widest[1].max_width_xy]), np.radians(widest[1].angle_deg)
    size = WallPlane(np.linalg.inv(forth)).mm_across(place, np.array([[np.cos(angle), -np.sin(angle)]]))[0]
    doubt_px = max(widest[0].max_width_uncertainty_px, size * widest[1].max_width_uncertainty_px)
    yield abs(widest[0].max_width_px - size * widest[1].max_width_px) <= doubt_px


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES).replace("%", "%%"))
    parser.add_argument("--split", default="val")
    parser.add_argument(
        "--large", type=Path, help="take the JPEG photos of this folder instead, for cases with no mask"
    )
    parser.add_argument("--pairs", type=int, default=60)
    parser.add_argument("--model")
    parser.add_argument("--cache", type=Path, help="keep the inspections in this folder")
    args = parser.parse_intermixed_args()
    if args.cache:
        args.cache.mkdir(parents=True, exist_ok=True)
    bench = Bench(args.model, args.cache)
    for case in args.cases:
        sources = corpus_photos(args.corpus, args.split, CASES[case][0])
        if args.large:
            sources = (
                Source(decode_photo(path.read_bytes()).rgb, None) for path in cycle(sorted(args.large.glob("*.jpg")))
            )
        show(case, [compare_visits(*visits) for visits in islice(bench.visits(case, sources), args.pairs)])


if __name__ == "__main__":
    main()
