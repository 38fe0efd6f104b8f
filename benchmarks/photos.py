"""The photos that benchmarks send: one wall at any size, clean or pitted, as JPEG or HEIC."""

import io
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import Image

from tests import walls

SCENE_SIZE = (4000, 3000)


def add_photo_argument(parser):
    parser.add_argument("--photo", type=Path, help="a full-size JPEG of a wall; by default one is rendered")


class Photos:
    def __init__(self, path=None):
        self.name = path.name if path else "a rendered wall"
        self.scene = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) if path else walls.damaged_wall(2000, 1500).rgb()
        if self.scene is None:
            raise SystemExit(f"{path} cannot be read.")
        self.jpeg, self.heic = cache(self.jpeg), cache(self.heic)

    def pixels(self, megapixels, kind="scene"):
        """``kind`` is "scene", "clean", "marker", or a number of bugholes on the clean wall."""
        scale = (megapixels / 12) ** 0.5
        width, height = (200, 200) if megapixels == 0.04 else (round(side * scale) for side in SCENE_SIZE)
        source = self.scene if kind in ("scene", "marker") else walls.Wall(2000, 1500).rgb()
        rgb = cv2.resize(source, (width, height), interpolation=cv2.INTER_AREA if scale < 0.5 else cv2.INTER_CUBIC)
        if kind == "marker":
            card = walls.card_picture()
            card = cv2.resize(card, None, fx=width / 5 / card.shape[1], fy=width / 5 / card.shape[1])
            rgb[height // 8 :, width // 8 :][: card.shape[0], : card.shape[1]] = card[..., None]
        elif isinstance(kind, int):
            rng = np.random.default_rng(0)
            for cell in rng.permutation(88 * 66)[:kind]:
                x, y = (np.array([cell % 88, cell // 88]) + rng.uniform(0.35, 0.65, 2)) * width / 88
                radii = (rng.uniform(7, 12, 2) * scale).astype(int).tolist()
                cv2.ellipse(rgb, (int(x), int(y)), radii, rng.uniform(0, 180), 0, 360, (55, 52, 48), -1, cv2.LINE_AA)
        return rgb

    def jpeg(self, megapixels, kind="scene"):
        return walls.encode(self.pixels(megapixels, kind), ".jpg", cv2.IMWRITE_JPEG_QUALITY, 90)

    def heic(self, megapixels):
        file, picture = io.BytesIO(), Image.fromarray(self.pixels(megapixels))
        pillow_heif.from_pillow(picture).save(file, enc_params={"preset": "ultrafast"})
        return file.getvalue()
