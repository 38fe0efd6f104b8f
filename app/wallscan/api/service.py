"""What the routes share: the use cases, and the way from a request to a worker thread."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Collection
from contextlib import aclosing, asynccontextmanager
from typing import Annotated, TypeVar

from fastapi import Depends, Request

from wallscan.api.admission import Admission
from wallscan.api.metrics import Metrics
from wallscan.api.upload import Upload, parse_upload
from wallscan.errors import SlowUploadError
from wallscan.inspector import Inspector
from wallscan.limits.memory import MemoryPlan
from wallscan.photo import Photo, count_pixels, decode_photo
from wallscan.registry import Registry
from wallscan.settings import Settings

T = TypeVar("T")


class Service:
    def __init__(self, settings: Settings, registry: Registry) -> None:
        plan = MemoryPlan.within(settings.memory_mib)
        self.settings, self.registry = settings, registry
        self.inspector = Inspector(registry)
        self.limits = plan.tighten(settings.limits)
        self.admission = Admission(plan, settings.cpus, settings.queue_megapixels_per_cpu * settings.cpus * 1e6)
        self.metrics = Metrics(self.admission)

    @asynccontextmanager
    async def receive(
        self, request: Request, max_photos: int = 1, fields: Collection[str] = (), min_photos: int = 1
    ) -> AsyncIterator[Upload]:
        """Read a request's photos and the named multipart ``fields``; their room is held inside the block.

        A request that gets here is accepted: ``judge`` and ``run`` make it wait, but never refuse it as busy.
        """
        announced = int(request.headers.get("content-length", 0))
        self.limits.check_bytes(announced)
        self.admission.check_room(announced)
        held = 0

        async def chunks() -> AsyncGenerator[bytes, None]:
            nonlocal held
            loop = asyncio.get_running_loop()
            grace = self.settings.upload_grace_s
            async for chunk in request.stream():
                self.limits.check_bytes(held + len(chunk))
                self.admission.hold(len(chunk))
                held += len(chunk)
                # Bytes buy time, but never more than the grace ahead: a fast start does not pay for a stall.
                bought = len(chunk) / self.settings.upload_min_bytes_per_s
                deadline.reschedule(min((deadline.when() or 0) + bought, loop.time() + grace))
                yield chunk

        try:
            try:
                async with asyncio.timeout(self.settings.upload_grace_s) as deadline, aclosing(chunks()) as body:
                    content_type = request.headers.get("content-type", "")
                    upload = await parse_upload(content_type, body, max_photos, fields, min_photos)
            except TimeoutError:
                raise SlowUploadError("The upload stalled. Send it again on a better connection.") from None
            self.admission.check_room()
            yield upload
        finally:
            self.admission.release(held)

    async def judge(self, request: Request, content: bytes, use: Callable[[Photo], T]) -> T:
        """Decode a photo and call ``use`` on it, on a worker, when there is memory for its pixels."""
        pixels = await asyncio.to_thread(count_pixels, content, self.limits)
        return await self.run(request, pixels, lambda: use(decode_photo(content, self.limits)))

    async def run(self, request: Request, pixels: int, job: Callable[[], T]) -> T:
        """Run any job that needs about the memory of a photo of ``pixels``."""
        # Once the body is read, the only message left to receive is the hang-up.
        return await self.admission.run(pixels, job, request.receive)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_service)]
