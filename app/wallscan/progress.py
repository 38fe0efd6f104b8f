"""Show how far a long step has come, on a terminal and in a log."""

import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")

LOG_LINES = 5
NAMED_IN_A_LIST = 10


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def listed(names: Sequence[str]) -> str:
    more = len(names) - NAMED_IN_A_LIST
    return ", ".join(names[:NAMED_IN_A_LIST]) + (f" and {more} more" if more > 0 else "")


def progress(items: Sequence[Item], doing: str) -> Iterator[Item]:
    """Yield the items under a progress bar. A log cannot redraw a bar, so it gets a few lines."""
    console = Console(stderr=True)
    if console.is_terminal:
        yield from track(items, doing, console=console)
        return
    step = max(len(items) // LOG_LINES, 50)
    for done, item in enumerate(items, 1):
        yield item
        if done % step == 0 or done == len(items):
            say(f"{doing}: {done} of {len(items)}")
