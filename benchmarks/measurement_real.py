"""Check crack widths on real photos: a gauge card's bars, and the same cracks at full, half and quarter size.

    python -m benchmarks.measurement_real GAUGE_PHOTO CORPUS [--model wallnet]

GAUGE_PHOTO is the slab with a gauge card of Carrasco et al. (Sensors 2021). CORPUS has an index.csv with the
DeepCrack photos (Liu et al. 2019), whose masks are drawn at the cracks' true width.
"""

import argparse
import csv
from pathlib import Path

import cv2
import numpy as np
from wallscan.arrays import ByteImage, RgbImage
from wallscan.inspector import Inspector
from wallscan.photo import Photo, decode_photo
from wallscan.schema.answer import Region
from wallscan.schema.options import Options
from wallscan.vocabulary import Defect

from tests.walls import inspector_of

GAUGE_MM_PER_PX = 50 / 417
BARS_MM = (2.5, 2, 1.5, 1.25, 1, 0.75, 0.5, 0.4, 0.3, 0.2, 0.1)
BAR_ROWS, BAR_COLUMNS = np.linspace(2358, 2866, len(BARS_MM)).round().astype(int), (1892, 1916)
SLAB_CRACKS = np.s_[1380:1600, 280:1100], np.s_[700:2150, 1250:1450], np.s_[2250:2420, 900:1800]


def cracks_in(
    rgb: RgbImage, mask: ByteImage, mm_per_px: float, model: Inspector | None = None, name: str | None = None
) -> list[Region]:
    inspector = model or inspector_of({Defect.CRACK: mask})
    answer = inspector.classify(
        "crack-spall", Photo(np.ascontiguousarray(rgb), ""), Options(mm_per_px=mm_per_px, model=name)
    )
    return answer.defects[Defect.CRACK].regions


def gauge_bars(rgb: RgbImage) -> None:
    for bar_mm, row in zip(BARS_MM, BAR_ROWS, strict=True):
        bar = rgb[row - 32 : row + 33, slice(*BAR_COLUMNS)]
        mask = np.zeros(bar.shape[:2], np.uint8)
        half = max(4, round(bar_mm / GAUGE_MM_PER_PX / 2) + 1)
        mask[32 - half : 33 + half] = 255
        # Mirrored lengthwise: the bars are hardly longer than they are wide.
        bar, mask = (np.hstack([part, part[:, ::-1]] * 3) for part in (bar, mask))
        crack = cracks_in(bar, mask, GAUGE_MM_PER_PX)[0]
        print(f"Bar of {bar_mm:.2f} mm: {crack.mean_width_mm:.2f} ± {crack.mean_width_uncertainty_mm:.2f}")


def three_sizes(title: str, photos: list[tuple[RgbImage, ByteImage]], model: str | None) -> None:
    """Millimetres here are pixels of the full photo."""
    inspector, rows = Inspector() if model else None, []
    for rgb, truth in photos:
        row = []
        for shrink in (1, 2, 4):
            small, mask = (
                cv2.resize(part, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
                for part in (rgb, truth)
            )
            mask = cv2.dilate(np.uint8(mask > 0) * 255, np.ones((3, 3)))
            row += [
                (
                    crack.mean_width_mm,
                    crack.mean_width_uncertainty_mm,
                    crack.max_width_mm,
                    crack.max_width_uncertainty_mm,
                )
                for crack in cracks_in(small, mask, shrink, inspector, model)[:1]
            ]
        if len(row) == 3:
            rows.append(row)
    sizes = np.array(rows)
    print(f"{title}: {len(rows)} of {len(photos)} found at all three sizes")
    for name, column in (("mean", 0), ("greatest", 2)):
        width, doubt = sizes[..., column], sizes[..., column + 1]
        for label, index in (("half", 1), ("quarter", 2)):
            agree = np.abs(width[:, index] - width[:, 0]) <= np.hypot(doubt[:, index], doubt[:, 0])
            print(
                f"  {name} width at {label} size: median {np.median(width[:, index] / width[:, 0]):.2f} of full, "
                f"{agree.mean():.0%} within the uncertainty"
            )


def against_drawn_width(photos: list[tuple[RgbImage, ByteImage]]) -> None:
    ratios = []
    for rgb, truth in photos:
        crack = cracks_in(rgb, cv2.dilate(truth, np.ones((5, 5))), 1)[0]
        ratios.append(crack.mean_width_px * crack.length_px / cv2.countNonZero(truth))
    print("Mean width over DeepCrack's drawn width, quartiles:", np.percentile(ratios, (25, 50, 75)).round(2))


def largest_piece(mask: np.ndarray) -> ByteImage:
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(np.uint8(mask))
    return np.uint8(pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()) * 255


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gauge_photo", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", help="take the masks at the three sizes from this model")
    args = parser.parse_args()
    slab = decode_photo(args.gauge_photo.read_bytes()).rgb
    gauge_bars(slab)
    three_sizes(
        "The slab's cracks", [(slab[part], largest_piece(slab[part][..., 0] < 90)) for part in SLAB_CRACKS], args.model
    )
    with (args.corpus / "index.csv").open(newline="") as index:
        rows = [
            row
            for row in csv.DictReader(index)
            if (row["source"], row["split"], row["crack"]) == ("deepcrack", "val", "1")
        ]
    photos = [
        (
            decode_photo((args.corpus / row["image"]).read_bytes()).rgb,
            largest_piece(cv2.imread(str(args.corpus / row["mask"]), cv2.IMREAD_GRAYSCALE) & 1),
        )
        for row in rows
    ]
    three_sizes("DeepCrack", photos, args.model)
    against_drawn_width(photos)


if __name__ == "__main__":
    main()
