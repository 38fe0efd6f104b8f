"""How right crack widths are on real profiles whose width was read on site.

    python -m benchmarks.widths PROFILES_CSV [--held-out] [--model wallnet]

Each profile is swept along a wandering line, saved as a JPEG and inspected. With ``--held-out``, each structure is
measured by a network that was fitted without it. Without ``--model`` the masks are the truth, drawn wider.
"""

import argparse
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from numpy.random import Generator
from wallscan.inspector import Inspector
from wallscan.measure import widths
from wallscan.schema.options import Options
from wallscan.training.fitting.widths import Measured, fit_widths, read_measured
from wallscan.vocabulary import Defect

from tests.walls import encode, inspector_of

SIDE_PX = 256


def sweep(profile: Measured, rng: Generator) -> tuple[bytes, np.ndarray]:
    """The photo, and the crack's mask."""
    y, x = np.mgrid[:SIDE_PX, :SIDE_PX] - SIDE_PX / 2
    turned = (x + 1j * y) * np.exp(1j * rng.uniform(0, np.pi))
    waves = [(height, period, turned.real / period + rng.uniform(0, 7)) for height, period in ((8, 35), (2, 11))]
    line = sum(height * np.sin(phase) for height, _, phase in waves)
    slope = sum(height / period * np.cos(phase) for height, period, phase in waves)
    across = (turned.imag - line) / np.hypot(1, slope)
    grey = np.interp(across + len(profile.levels) / 2, np.arange(len(profile.levels)), profile.levels)
    rgb = cv2.cvtColor(
        (grey + rng.normal(0, 1.5, grey.shape)).clip(0, 255).round().astype(np.uint8), cv2.COLOR_GRAY2RGB
    )
    return encode(rgb, ".jpg", cv2.IMWRITE_JPEG_QUALITY, 92), np.uint8(abs(across) < profile.width_px / 2 + 3) * 255


def measure(profiles: list[Measured], model: str | None) -> np.ndarray:
    """For each crack that is found: the true width, then the mean and the greatest, each with its uncertainty."""
    rng, inspector, rows = np.random.default_rng(0), Inspector() if model else None, []
    for profile in profiles:
        photo, mask = sweep(profile, rng)
        answer = (inspector or inspector_of({Defect.CRACK: mask})).classify("crack-spall", photo, Options(model=model))
        for crack in answer.defects[Defect.CRACK].regions[:1]:
            mean = crack.mean_width_px, crack.mean_width_uncertainty_px
            rows.append((profile.width_px, *mean, crack.max_width_px, crack.max_width_uncertainty_px))
    return np.nan_to_num(np.array(rows, float).reshape(-1, 5))


def show(name: str, rows: np.ndarray) -> None:
    cells = [f"{name}, {len(rows)} cracks:"]
    for kind, column in (("mean", 1), ("greatest", 3)):
        errors, doubts = rows[:, column] - rows[:, 0], rows[:, column + 1]
        cells.append(
            f"{kind} width off by {abs(errors).mean():.2f} px, bias {errors.mean():+.2f}, "
            f"{np.mean(abs(errors) <= doubts):.0%} inside a median ±{np.median(doubts):.2f};"
        )
    print(*cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("profiles", type=Path)
    parser.add_argument("--held-out", action="store_true", help="fit anew without each structure; takes minutes")
    parser.add_argument("--model", help="take the masks from this model")
    args = parser.parse_args()
    profiles, results = read_measured(args.profiles), []
    for structure in sorted({profile.structure for profile in profiles}):
        layers = args.held_out and fit_widths([profile for profile in profiles if profile.structure != structure])
        with patch.object(widths, "_shipped_layers", return_value=layers) if layers else nullcontext():
            results.append(measure([profile for profile in profiles if profile.structure == structure], args.model))
        show(structure, results[-1])
    rows = np.vstack(results)
    for name, chosen in (("Up to 2 px", rows[:, 0] <= 2), ("Wider", rows[:, 0] > 2), ("All", slice(None))):
        show(name, rows[chosen])


if __name__ == "__main__":
    main()
