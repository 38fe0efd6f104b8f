"""The peak memory of `wallscan survey` for 1,000 and for 10,000 small photos."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.targets import Table
from tests.servers import WALLSCAN
from tests.stand_ins import encode, wall


def peak_mib(count, flags):
    content = encode(wall(crack_px=3, width=100, height=100), "JPEG")
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(count):
            path = Path(scratch, "photos", f"floor-{number // 200}", f"{number}.jpg")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        with subprocess.Popen([WALLSCAN, "survey", "photos", "--out", "out", *flags], cwd=scratch) as survey:
            _, status, usage = os.wait4(survey.pid, 0)
        assert status == 0
    return usage.ru_maxrss / 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `wallscan survey`.")
    parser.add_argument("--counts", type=int, nargs=2, default=[1000, 10_000])
    arguments, flags = parser.parse_known_args()
    few, many = (peak_mib(count, flags) for count in arguments.counts)
    table = Table()
    table.row(f"peak for {arguments.counts} photos", f"{few:.0f} MiB, {many:.0f} MiB", "within 10%", many < 1.1 * few)
    table.exit()
