"""Small folders of labelled photos, laid out as each labelling tool exports them."""

import io
import json

import cv2
import numpy as np
from PIL import Image

from tests.walls import concrete

WIDTH, HEIGHT = 240, 160
# Off centre and not square, so that any turn or mirror image misses it.
OUTLINE = [(30, 20), (110, 25), (100, 70), (35, 60)]
FLAT = [value for corner in OUTLINE for value in corner]
YOLO = " ".join(f"{x / WIDTH:.6f} {y / HEIGHT:.6f}" for x, y in OUTLINE)
MASK = cv2.fillPoly(np.zeros((HEIGHT, WIDTH), np.uint8), [np.int32(OUTLINE)], 1)


def wall(seed):
    return concrete(WIDTH, HEIGHT, np.random.default_rng(seed)).clip(0, 255).astype(np.uint8)


def photo(seed=0, turned=False):
    """A JPEG; ``turned`` stores it on its side, as a phone does."""
    image, exif, file = Image.fromarray(wall(seed)), Image.Exif(), io.BytesIO()
    if turned:
        image, exif[0x0112] = image.transpose(Image.Transpose.ROTATE_90), 6
    image.save(file, "JPEG", quality=90, exif=exif)
    return file.getvalue()


def png(pixels, palette=None):
    image, file = Image.fromarray(pixels), io.BytesIO()
    if palette:
        image.putpalette(palette)
    image.save(file, "PNG")
    return file.getvalue()


def coco(file_name="a.jpg", segmentation=(FLAT,), size=(WIDTH, HEIGHT), name="spall", bbox=(30, 20, 80, 50), **more):
    return {
        "images": [{"id": 0, "file_name": file_name, "width": size[0], "height": size[1]}],
        "categories": [{"id": 0, "name": "my-project-x1"}, {"id": 1, "name": name}],
        "annotations": [{"id": 0, "image_id": 0, "category_id": 1, "segmentation": segmentation, "bbox": bbox}],
        **more,
    }


def shape(label="spall", points=OUTLINE, kind="polygon", **more):
    return {"label": label, "points": points, "group_id": None, "shape_type": kind, "flags": {}, **more}


def labelme(*shapes, path="a.jpg"):
    size = {"imageWidth": WIDTH, "imageHeight": HEIGHT}
    return {"version": "5.5.0", "flags": {}, "shapes": shapes, "imagePath": path, "imageData": None, **size}


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return root


def class_folders(root, **counts):
    names = [name for name, count in counts.items() for _ in range(count)]
    return write(root, {f"{name}/{seed}.jpg": photo(seed) for seed, name in enumerate(names)})
