"""The inspection report. Photos are added one at a time, and only their small pictures are kept."""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from wallscan.arrays import RgbImage
from wallscan.report import wording
from wallscan.report.overlay import draw_close_up, draw_overlay, encode_jpeg
from wallscan.report.typeset import svg_picture, typeset
from wallscan.schema.answer import Answer, DefectAnswer, Rating, Region
from wallscan.vocabulary import Defect

DEFAULT_TITLE = "Wall inspection report"
PICTURE_SIDE_PX = 2200
CLOSE_UPS = 8
LISTED_PHOTOS = 200  # the totals count every photo; the summary names only the worst


class PdfReport:
    def __init__(self, title: str = DEFAULT_TITLE) -> None:
        self._title = title
        self._listed: list[dict[str, Any]] = []
        self._sections: list[dict[str, Any]] = []
        self._failures: list[tuple[str, str]] = []
        self._pictures: dict[str, bytes] = {}
        self._models: set[str] = set()
        self._photos: Counter[str] = Counter()
        self._totals: dict[Defect, defaultdict[str, float]] = {}

    def add(self, name: str, answer: Answer, rgb: RgbImage | None = None) -> None:
        """Count a photo in the summary. With its pixels it also gets pages of its own."""
        self._models |= {f"{model.name} {model.version}" for model in answer.models}
        present = {defect: found for defect, found in answer.defects.items() if found.present}
        self._photos.update(["defects" if present else "sound" if answer.quality.usable else "undetermined"])
        self._totals |= {defect: defaultdict(float) for defect in answer.defects if defect not in self._totals}
        for defect, found in present.items():
            totals = self._totals[defect]
            totals["photos"] += 1
            totals["findings"] += len(found.regions)
            totals["unscaled"] += answer.scale is None
            totals["size"] += found.length_mm or found.area_mm2 or 0
        row = {
            "name": _printable(name),
            "severity": answer.severity,
            "verdict": wording.summary(answer),
            "ratings": [f"{defect}: {found.rating.text}" for defect, found in present.items() if found.rating],
            "section": None if rgb is None else f"photo-{len(self._sections)}",
        }
        self._listed = sorted([*self._listed, row], key=lambda row: -row["severity"])[:LISTED_PHOTOS]
        if rgb is not None:
            self._sections.append(row | self._section(answer, rgb))

    def add_failure(self, name: str, reason: str) -> None:
        """List a file that could not be judged."""
        self._photos["failed"] += 1
        if len(self._failures) < LISTED_PHOTOS:
            self._failures.append((_printable(name), _printable(reason)))

    def finish(self) -> bytes:
        content = {
            "title": _printable(self._title),
            "date": f"{datetime.now(UTC):%Y-%m-%d}",
            "software": f"wallscan {version('wallscan')}",
            "models": sorted(self._models),
            "colours": {defect: defect.traits.colour for defect in Defect},
            "photos": {state: self._photos[state] for state in ("defects", "sound", "undetermined", "failed")},
            "totals": [_total(defect, totals) for defect, totals in self._totals.items()],
            "listed": self._listed,
            "failures": self._failures,
            "sections": sorted(self._sections, key=lambda section: -section["severity"]),
        }
        return typeset("pdf", content, self._pictures)

    def _section(self, answer: Answer, rgb: RgbImage) -> dict[str, Any]:
        shown = {defect: wording.most_serious(found) for defect, found in answer.defects.items()}
        ranked = [(rank, defect, finding) for defect in shown for rank, finding in enumerate(shown[defect])]
        close_ups = sorted(ranked, key=lambda entry: entry[0])[:CLOSE_UPS]
        return {
            "picture": self._keep(draw_overlay(rgb, answer, PICTURE_SIDE_PX)),
            "aspect": answer.photo.width / answer.photo.height,
            "file": f"{answer.photo.width} × {answer.photo.height} px, SHA-256 {answer.photo.sha256[:16]}",  # noqa: RUF001
            "reference": answer.reference and _printable(answer.reference),
            "scale": wording.scale(answer),
            "advice": answer.quality.advice,
            "quantities": [_quantity(defect, found) for defect, found in answer.defects.items() if found.present],
            "findings": [_finding(defect, region) for _, defect, region in ranked],
            "unlisted": sum(len(found.regions) for found in answer.defects.values()) - len(ranked),
            "close_ups": [self._close_up(rgb, *entry[1:]) for entry in close_ups],
        }

    def _close_up(self, rgb: RgbImage, defect: Defect, region: Region) -> dict[str, Any]:
        picture, side_px = draw_close_up(rgb, defect, region)
        in_mm, in_px = region.max_width_mm or region.diameter_mm, region.max_width_px or region.diameter_px
        view = wording.length(side_px * in_mm / in_px if in_mm and in_px else None, side_px)
        return _finding(defect, region) | {"picture": self._keep(picture), "view": view}

    def _keep(self, picture: RgbImage) -> str:
        name = f"{len(self._pictures)}.svg"
        self._pictures[name] = svg_picture(encode_jpeg(picture), picture.shape[1], picture.shape[0])
        return name


def _printable(text: str) -> str:
    """Undecodable bytes of a file name are not text that JSON can carry."""
    return " ".join(text.encode(errors="replace").decode().split())[:300]


def _rating(rating: Rating | None) -> dict[str, Any] | None:
    return rating.model_dump() if rating else None


def _finding(defect: Defect, region: Region) -> dict[str, Any]:
    return {
        "number": region.number,
        "defect": defect,
        "size": wording.size(region),
        "widths": [wording.width(region, kind) for kind in ("max", "mean")] if region.centre_lines else None,
        "rating": _rating(region.rating),
        "id": region.id,
    }


def _quantity(defect: Defect, found: DefectAnswer) -> dict[str, Any]:
    classes = [
        f"{size.count:,} of {size.at_least:g} to {size.under:g} {size.unit}"
        if size.under
        else f"{size.count:,} of {size.at_least:g} {size.unit} or more"
        for size in found.size_distribution or []
        if size.count
    ]
    return {
        "defect": defect,
        "count": f"{len(found.regions):,}",
        "quantity": wording.quantity(defect, found),
        "classes": ", ".join(classes),
        "rating": _rating(found.rating),
    }


def _total(defect: Defect, totals: defaultdict[str, float]) -> dict[str, str]:
    parts = []
    if totals["size"]:
        parts.append(wording.length(totals["size"]) if defect is Defect.CRACK else wording.area(totals["size"]))
    if totals["unscaled"]:
        parts.append(f"photos with no scale, not measured: {totals['unscaled']:,.0f}")
    counts = {key: f"{totals[key]:,.0f}" for key in ("photos", "findings")}
    return {
        "defect": defect,
        **counts,
        "size": "; ".join(parts) or ("not measured" if totals["photos"] else "none found"),
    }
