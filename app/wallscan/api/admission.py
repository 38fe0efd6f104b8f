"""Admit work by the pixels in flight, so that memory has a ceiling and a full service says so at once."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect

from wallscan.errors import BusyError
from wallscan.limits.memory import MemoryPlan, working_bytes

T = TypeVar("T")

QUEUED_PIXELS_FLOOR = 500_000  # a tiny photo still takes time, so it may not queue for free
LONGEST_RETRY_S = 30


@dataclass(eq=False)
class _Ticket:
    pixels: int
    called: asyncio.Future[Any]
    issued: float = field(default_factory=time.monotonic)


class Admission:
    """A first-come queue before the worker threads. Use it from the event loop only."""

    def __init__(self, plan: MemoryPlan, workers: int, queue_pixels: float) -> None:
        self._plan, self._workers, self._queue_pixels = plan, workers, queue_pixels
        self._threads = ThreadPoolExecutor(workers, "wallscan")
        self._waiting: deque[_Ticket] = deque()
        self._running: set[_Ticket] = set()
        self.upload_bytes = 0

    @property
    def pixels_waiting(self) -> int:
        return sum(max(ticket.pixels, QUEUED_PIXELS_FLOOR) for ticket in list(self._waiting))

    @property
    def pixels_running(self) -> int:
        return sum(ticket.pixels for ticket in list(self._running))

    def check_room(self, upload_bytes: int = 0) -> None:
        if self.pixels_waiting >= self._queue_pixels or self.upload_bytes + upload_bytes > self._plan.upload_bytes:
            raise self._busy()

    def hold(self, count: int) -> None:
        """Count bytes as they arrive, so a caller that only announces a large upload takes no room."""
        if self.upload_bytes + count > self._plan.upload_bytes:
            raise self._busy()
        self.upload_bytes += count

    def release(self, count: int) -> None:
        self.upload_bytes -= count

    async def run(self, pixels: int, job: Callable[[], T], hung_up: Callable[[], Awaitable[object]]) -> T:
        """Run ``job`` on a worker once its pixels fit, unless the caller hangs up while it waits."""
        loop = asyncio.get_running_loop()
        ticket = _Ticket(pixels, loop.create_future())
        self._waiting.append(ticket)
        try:
            self._call_next()
            if not ticket.called.done():
                gone: asyncio.Future[Any] = asyncio.ensure_future(hung_up())
                try:
                    await asyncio.wait([ticket.called, gone], return_when=asyncio.FIRST_COMPLETED)
                    if gone.done():
                        raise ClientDisconnect
                finally:
                    gone.cancel()
            return await loop.run_in_executor(self._threads, job)
        finally:
            if ticket in self._running:
                self._running.remove(ticket)
            else:
                self._waiting.remove(ticket)
            self._call_next()

    def close(self) -> None:
        self._threads.shutdown()

    def _busy(self) -> BusyError:
        """Callers come back after a third of the present wait: before the queue is empty, but not in a storm."""
        wait_s = time.monotonic() - self._waiting[0].issued if self._waiting else 0
        return BusyError(min(1 + int(wait_s / 3), LONGEST_RETRY_S))

    def _call_next(self) -> None:
        while self._waiting and len(self._running) < self._workers:
            needed = sum(working_bytes(ticket.pixels) for ticket in (*self._running, self._waiting[0]))
            if self._running and needed > self._plan.work_bytes:
                return
            ticket = self._waiting.popleft()
            self._running.add(ticket)
            ticket.called.set_result(None)
