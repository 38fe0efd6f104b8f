"""The PDF of what changed between two visits. Pairs are added one at a time, and only their pictures are kept."""

import datetime
from collections import Counter
from importlib.metadata import version
from typing import Any, get_args

import cv2
import numpy as np

from wallscan import wording
from wallscan.arrays import RgbImage
from wallscan.measure.plane import project
from wallscan.overlay.drawing import CLOSE_UP_PX, draw_overlay
from wallscan.report import comparison_wording
from wallscan.report.pdf_photo import PRINTED_PX
from wallscan.report.typeset import Pictures, typeset
from wallscan.schema.answer import Point
from wallscan.schema.comparison import Comparison, Verdict
from wallscan.schema.stored import TitlePage
from wallscan.site.comparison import LeftOut, Result
from wallscan.vocabulary import Geometry

DEFAULT_TITLE = "Comparison of two visits"
PICTURE_SIDE_PX = 1400
SHOWN_PAIRS = 50  # of each verdict; the summary lists every pair
LISTED_CHANGES, CLOSE_UPS = 14, 2
CLOSE_UP_SHARE, LEAST_CLOSE_UP_PX = 1 / 12, 120  # of the earlier photo's longer side


class ComparisonPdf:
    def __init__(self, title_page: TitlePage) -> None:
        self._title_page, self._pictures = title_page, Pictures()
        self._pairs: list[dict[str, Any]] = []
        self._left_out: list[tuple[str, str]] = []
        self._verdicts: Counter[str] = Counter()

    def add(self, result: Result) -> None:
        if isinstance(result, LeftOut):
            self._left_out.append((result.name, result.reason))
            return
        names, comparison, photos = result
        self._verdicts[comparison.verdict] += 1
        pair = {"names": names, "verdict": comparison.verdict, "summary": comparison_wording.verdict(comparison)}
        shown = self._verdicts[comparison.verdict] <= SHOWN_PAIRS
        self._pairs.append(pair | self._section(comparison, photos) if shown else pair)

    def finish(self) -> bytes:
        page, order = self._title_page, get_args(Verdict)
        content = {
            **page.model_dump(),
            "title": page.title or DEFAULT_TITLE,
            "date": wording.day(page.date or datetime.date.today()),
            "software": f"wallscan {version('wallscan')}",
            "verdicts": {verdict: self._verdicts[verdict] for verdict in order},
            "pairs": sorted(self._pairs, key=lambda pair: order.index(pair["verdict"])),
            "left_out": self._left_out,
        }
        return typeset("comparison", content, self._pictures)

    def _section(self, comparison: Comparison, photos: tuple[RgbImage, RgbImage]) -> dict[str, Any]:
        visits = zip(photos, (comparison.before, comparison.after), strict=True)
        changes = [] if comparison.reason else comparison.changes
        listed = [
            each
            for each in changes
            if each.change in ("new", "grown") or each.defect.traits.geometry is not Geometry.VOID
        ][:LISTED_CHANGES]
        grown = [(each, each.after_xy) for each in listed if each.change in ("new", "grown") and each.after_xy]
        return {
            "pictures": [self._pictures.keep(draw_overlay(*visit, PICTURE_SIDE_PX, PRINTED_PX)) for visit in visits],
            "scale": wording.scale(comparison.before)
            if comparison.before.scale
            else "Sizes are in pixels of the earlier photo.",
            "changes": [
                (
                    each.defect.traits.counted[0].capitalize(),
                    comparison_wording.numbers(each),
                    comparison_wording.change(each),
                )
                for each in listed
            ],
            "unlisted": len(changes) - len(listed),
            "close_ups": [
                {"numbers": comparison_wording.numbers(each), "pictures": self._close_ups(comparison, photos, place)}
                for each, place in grown[:CLOSE_UPS]
            ],
        }

    def _close_ups(self, comparison: Comparison, photos: tuple[RgbImage, RgbImage], after_xy: Point) -> list[str]:
        """One square of the wall at each visit, both as the earlier photo saw it."""
        homography = np.array(comparison.homography)
        side_px = max(CLOSE_UP_SHARE * max(photos[0].shape), LEAST_CLOSE_UP_PX)
        left, top = project(np.linalg.inv(homography), np.array([after_xy]))[0] - side_px / 2
        to_before = np.array([[side_px / CLOSE_UP_PX, 0, left], [0, side_px / CLOSE_UP_PX, top], [0, 0, 1]])
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC
        return [
            self._pictures.keep(cv2.warpPerspective(rgb, mapping, (CLOSE_UP_PX, CLOSE_UP_PX), flags=flags))
            for rgb, mapping in zip(photos, (to_before, homography @ to_before), strict=True)
        ]
