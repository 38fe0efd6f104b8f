"""The processor time of each kind of review step, on a rendered wall of 12 megapixels with few findings and with many.

python -m benchmarks.review
"""

import time
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from wallscan import Inspection, Options, Review, apply_review
from wallscan.photo import decode_photo
from wallscan.vocabulary import Defect

from tests.walls import Wall, meander

REPEATS = 3


def least_ms(job: Callable[[], object]) -> float:
    spent = []
    for _ in range(REPEATS):
        start = time.process_time()
        job()
        spent.append(time.process_time() - start)
    return 1000 * min(spent)


def steps_of(answer: Inspection, missed: np.ndarray) -> dict[str, list[dict[str, object]]]:
    first, second = (crack.polygon for crack in answer.defects[Defect.CRACK].regions[:2])
    voids = answer.defects[Defect.BUGHOLE].regions[:100]
    return {
        "checked": [],
        "gauge": [{"action": "gauge", "place": first, "width_mm": 1}],
        "reject 30 to 100": [{"action": "reject", "defect": "bughole", "place": void.polygon} for void in voids],
        "draw": [{"action": "draw", "defect": "crack", "points": missed[::40].tolist()}],
        "join": [{"action": "join", "defect": "crack", "places": [first, second]}],
        "exclude half": [{"action": "exclude", "polygon": [(0, 0), (4000, 0), (4000, 1500), (0, 1500)]}],
    }


def main() -> None:
    cv2.setNumThreads(1)
    wall = Wall(4000, 3000)
    missed = meander((3500, 2900), 95, 2600, wall.rng)
    wall.crack(missed, 4).masks[Defect.CRACK][:] = 0
    for x in (300, 900):
        wall.crack(meander((x, 2900), 70, 2600, wall.rng), 4)
    for added in (30, 2970):
        for centre in wall.rng.uniform(20, (3980, 2980), (added, 2)):
            wall.bughole(centre)
        jpeg = wall.jpeg()
        photo = decode_photo(jpeg)
        answer = wall.inspector().inspect(photo, Options(mm_per_px=0.2))
        jobs = {
            name: partial(apply_review, answer, Review(steps=steps), photo=photo)
            for name, steps in steps_of(answer, missed).items()
        }
        jobs["new scale"] = partial(apply_review, answer, options=Options(mm_per_px=0.3))
        jobs["decoding the photo"] = partial(decode_photo, jpeg)
        times = ", ".join(f"{name} {least_ms(job):.0f}" for name, job in jobs.items())
        print(f"{len(list(answer.findings()))} findings, ms: {times}")


if __name__ == "__main__":
    main()
