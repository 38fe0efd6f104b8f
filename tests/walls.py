"""Rendered walls with exact truth, and an inspector whose model knows that truth."""

import cv2
import numpy as np
from wallscan.evidence import DefectEvidence, Evidence
from wallscan.inspector import Inspector
from wallscan.measure import marker
from wallscan.registry import Model, Registry
from wallscan.schema.manifest import Manifest
from wallscan.vocabulary import TASK_DEFECTS, Defect, Label, Task

SUPERSAMPLING = 8
CARD_PX_PER_MM = 6


def concrete(width, height, rng):
    """Grey mottling at several scales, as float32 RGB."""
    grey = np.full((height, width), 165, np.float32)
    for cell_px, strength in ((200, 6), (40, 4), (8, 3), (2, 4)):
        noise = rng.standard_normal((height // cell_px + 2, width // cell_px + 2), np.float32)
        grey += strength * cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
    return grey[..., None] * np.float32([1.02, 1, 0.95])


class Wall:
    """A wall to draw defects on; each drawing method returns the wall. ``masks`` holds the truth."""

    def __init__(self, width=640, height=480, seed=0, texture=None):
        self.rng = np.random.default_rng(seed)
        self.surface = concrete(width, height, self.rng) if texture is None else texture.astype(np.float32)
        self.masks = {defect: np.zeros(self.surface.shape[:2], np.uint8) for defect in Defect}

    def crack(self, points, width_px=3.0, darkness=0.8):
        """A crack along the points. Its mask is wider than it is, as a model draws it."""
        line = np.asarray(points, float)
        along = np.gradient(line, axis=0)
        across = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True) * width_px / 2
        self._paint(
            np.vstack([line + across, (line - across)[::-1]]), self.surface[::8, ::8].mean((0, 1)) * (1 - darkness)
        )
        cv2.polylines(self.masks[Defect.CRACK], [np.int32(line.round())], False, 255, max(6, round(width_px) + 2))
        return self

    def bughole(self, centre, diameter_px=12.0):
        return self._blob(Defect.BUGHOLE, centre, diameter_px, 0, self.surface[::32, ::32].mean() * 0.3)

    def spall(self, centre, diameter_px=120.0):
        return self._blob(Defect.SPALL, centre, diameter_px, 0.12, (118, 104, 88), roughness=22)

    def efflorescence(self, centre, diameter_px=120.0):
        return self._blob(Defect.EFFLORESCENCE, centre, diameter_px, 0.15, 236, roughness=6)

    def card(self, centre, mm_per_px, turn_deg=0, picture=None, picture_px_per_mm=CARD_PX_PER_MM):
        """Stick on the cut-out marker card, or a grey ``picture`` of a printed page."""
        picture = card_picture() if picture is None else picture
        shrink = 1 / (mm_per_px * picture_px_per_mm)
        middle = (np.array(picture.shape[::-1]) - 1) / 2
        move = cv2.getRotationMatrix2D(middle, turn_deg, shrink)
        move[:, 2] += centre - middle
        ink = cv2.GaussianBlur(25 + 0.82 * picture.astype(np.float32), (0, 0), 0.4 / shrink)
        ink, cover = (cv2.warpAffine(layer, move, self.surface.shape[1::-1]) for layer in (ink, np.ones_like(ink)))
        self.surface = self.surface * (1 - cover[..., None]) + ink[..., None]
        return self

    def tilt(self, tilt_deg, axis_deg=90):
        """Look at the wall from off square through a phone's lens. ``to_photo`` takes old pixels to new ones."""
        height, width = self.surface.shape[:2]
        focal_px = 0.75 * max(width, height)
        axis = np.array([np.cos(np.radians(axis_deg)), np.sin(np.radians(axis_deg)), 0])
        pose = cv2.Rodrigues(np.radians(tilt_deg) * axis)[0]
        pose[:, 2] = 0, 0, focal_px
        camera = np.array([[focal_px, 0, width / 2], [0, focal_px, height / 2], [0, 0, 1]])
        self.to_photo = camera @ pose @ [[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]]
        self.surface = cv2.warpPerspective(
            self.surface, self.to_photo, (width, height), borderMode=cv2.BORDER_CONSTANT, borderValue=(165, 165, 160)
        )
        self.masks = {
            name: cv2.warpPerspective(mask, self.to_photo, (width, height)) for name, mask in self.masks.items()
        }
        return self

    def rgb(self, blur_px=0.7, noise=1.5, phone=False):
        """The wall as a camera sees it. A ``phone`` blurs light rather than sRGB levels, and then sharpens."""
        if phone:
            seen = cv2.GaussianBlur(self.surface.clip(0) ** 2.2, (0, 0), blur_px) ** (1 / 2.2)
            seen += 0.6 * (seen - cv2.GaussianBlur(seen, (0, 0), 1.2))
        else:
            seen = cv2.GaussianBlur(self.surface, (0, 0), blur_px)
        seen += noise * self.rng.standard_normal((*seen.shape[:2], 1), np.float32)
        return seen.clip(0, 255).round().astype(np.uint8)

    def jpeg(self, quality=92, **camera):
        return encode(self.rgb(**camera), ".jpg", cv2.IMWRITE_JPEG_QUALITY, quality)

    def inspector(self):
        return inspector_of(self.masks)

    def _blob(self, defect, centre, diameter_px, wobble, colour, roughness=0):
        angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
        waves = sum(np.sin(k * angles + self.rng.uniform(0, 7)) / k for k in range(2, 9))
        radii = diameter_px / 2 * (1 + wobble * waves)
        outline = centre + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        window, cover = self._paint(outline, colour, roughness)
        self.masks[defect][window][cover >= 0.5] = 255
        return self

    def _paint(self, outline, colour, roughness=0):
        """Blend each pixel by the share of it that the outline covers."""
        x0, y0 = np.maximum(outline.min(0) - 2, 0).astype(int)
        x1, y1 = np.minimum(outline.max(0) + 3, self.surface.shape[1::-1]).astype(int)
        fine = np.zeros(((y1 - y0) * SUPERSAMPLING, (x1 - x0) * SUPERSAMPLING), np.uint8)
        corners = np.int32((((outline - (x0, y0) + 0.5) * SUPERSAMPLING - 0.5) * 16).round())
        cv2.fillPoly(fine, [corners], 255, shift=4)
        cv2.polylines(fine, [corners], True, 128, shift=4)  # the edge runs through these, so they count half
        cover = cv2.resize(fine, (x1 - x0, y1 - y0), interpolation=cv2.INTER_AREA) / np.float32(255)
        window = np.s_[y0:y1, x0:x1]
        paint = np.float32(colour)
        if roughness:
            paint = paint + cv2.GaussianBlur(self.rng.normal(0, 5 * roughness, cover.shape), (0, 0), 1.5)[..., None]
        self.surface[window] += cover[..., None] * (paint - self.surface[window])
        return window, cover


def meander(start, angle_deg, length_px, rng, sway=0.35):
    """Points of a wandering line, exactly ``length_px`` long; 90 degrees is up."""
    steps = round(length_px / 2)
    travelled = np.arange(steps) * 2
    waves = sum(np.sin(2 * np.pi * travelled / period + rng.uniform(0, 7)) for period in (67, 131, 290))
    headings = np.radians(angle_deg) + sway * waves / 1.5
    moves = np.column_stack([np.cos(headings), -np.sin(headings)]) * length_px / steps
    return np.cumsum(np.vstack([start, moves]), axis=0)


def card_picture():
    picture = np.full(np.multiply(marker.CARD_MM[::-1], CARD_PX_PER_MM), 255, np.uint8)
    side = marker.MARKER_MM * CARD_PX_PER_MM
    for marker_id, centre in marker.CARD_MARKERS.items():
        x, y = np.int32((np.add(centre, np.divide(marker.CARD_MM, 2))) * CARD_PX_PER_MM - side / 2)
        picture[y : y + side, x : x + side] = marker.marker_cells(marker_id).repeat(side // 6, 0).repeat(side // 6, 1)
    return picture


def encode(rgb, suffix=".png", *settings):
    return cv2.imencode(suffix, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), settings)[1].tobytes()


class KnownHeat:
    """A detector that answers with the heat maps that it was given, and counts its calls."""

    def __init__(self, heats):
        self.heats, self.calls = heats, 0

    def detect(self, rgb, defects):
        self.calls += 1
        found = {defect: heat for defect, heat in self.heats.items() if heat.max() >= 128}
        winner = (
            Label.DIAGONAL_CRACK if Defect.CRACK in found else Label.SPALL if Defect.SPALL in found else Label.INTACT
        )
        return Evidence(
            {defect: DefectEvidence(0.96 if defect in found else 0.01, found.get(defect)) for defect in Defect},
            {label: 0.96 if label is winner else 0.01 for label in Task.CRACK_SPALL.labels},
        )


def model_of(heats, name="truth", tasks=tuple(Task)):
    """It knows the defects of its tasks, and any other whose heat marks something."""
    defects = [defect for task in tasks for defect in task.defects]
    defects += [defect for defect, heat in heats.items() if defect not in TASK_DEFECTS and heat.any()]
    manifest = Manifest(
        name=name,
        version="1.0.0",
        tasks=tasks,
        defects=defects,
        labels=[],
        extractor="network",
        parameters={},
        thresholds={},
    )
    return Model(manifest, KnownHeat(heats))


def inspector_of(heats):
    return Inspector(Registry([model_of(heats)]))


def damaged_wall(width=640, height=480, seed=0):
    """One crack, one spall, one deposit and three bugholes."""
    size = np.array([width, height])
    wall = Wall(width, height, seed).crack(size * [(0.1, 0.1), (0.3, 0.45), (0.45, 0.9)])
    wall.spall(size * (0.75, 0.25), height / 4).efflorescence(size * (0.75, 0.72), height / 4)
    for centre in ((0.1, 0.6), (0.18, 0.8), (0.48, 0.2)):
        wall.bughole(size * centre, max(8, height / 35))
    return wall
