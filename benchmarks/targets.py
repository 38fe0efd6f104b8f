"""Print figures beside their targets, and read a process's memory (Linux only)."""

import re
from pathlib import Path


class Table:
    def __init__(self):
        self.missed = False

    def row(self, case, figure, target="", met=None):
        self.missed |= met is not None and not met
        outcome = "" if met is None else "met" if met else "MISSED"
        print(f"{case:<52} {figure:<44} {target:<16} {outcome}".rstrip(), flush=True)

    def exit(self):
        raise SystemExit(int(self.missed))


def memory_mib(pid, field="VmHWM"):
    """``VmHWM`` is the peak, and ``VmRSS`` the present."""
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def reset_peak(pid):
    Path(f"/proc/{pid}/clear_refs").write_text("5")
