"""The page with the marker card, to print."""

from functools import cache
from typing import Literal

import numpy as np

from wallscan.measure import marker
from wallscan.report.typeset import typeset

Paper = Literal["a4", "letter"]


@cache
def marker_pdf(paper: Paper = "a4") -> bytes:
    markers = [
        {"centre": centre, "white_cells": np.argwhere(marker.marker_cells(marker_id)).tolist()}
        for marker_id, centre in marker.MARKERS.items()
    ]
    layout = {"card": marker.CARD_MM, "side": marker.MARKER_MM, "markers": markers}
    return typeset("marker_sheet", {"paper": {"a4": "a4", "letter": "us-letter"}[paper], **layout})
