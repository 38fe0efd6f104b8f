"""The processor time that the marker search and the measurements add to decoding and inspecting a photo.

python -m benchmarks.measurement_time PHOTO...
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import cv2
from wallscan import inspector
from wallscan.measure import findings
from wallscan.schema.options import Options

spent_s: list[float] = []


def timed(function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        start = time.process_time()
        result = function(*arguments)
        spent_s.append(time.process_time() - start)
        return result

    return run


def main() -> None:
    cv2.setNumThreads(1)
    judge = inspector.Inspector()
    with (
        patch.multiple(inspector, find_cards=timed(inspector.find_cards), choose_scale=timed(inspector.choose_scale)),
        patch.multiple(findings, measure_pieces=timed(findings.measure_pieces), add_up=timed(findings.add_up)),
    ):
        for path in map(Path, sys.argv[1:]):
            spent_s.clear()
            answer = timed(judge.inspect)(path, Options(mm_per_px=0.2, marker=False))
            total_s, added_s = spent_s.pop(), sum(spent_s)
            count = sum(found.count for found in answer.defects.values())
            share = added_s / (total_s - added_s)
            print(f"{path.name}: {count} findings, {added_s:.3f} of {total_s:.2f} s, {share:.0%} added")


if __name__ == "__main__":
    main()
