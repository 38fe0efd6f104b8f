"""What the routes share: the use cases, and the way from a request to a worker thread."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Awaitable, Callable, Collection
from contextlib import aclosing, asynccontextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel

from wallscan.api.admission import Admission
from wallscan.api.metrics import Metrics
from wallscan.api.upload import Upload, parse_upload, read_field
from wallscan.errors import PhotoTooLargeError, SlowUploadError, WallscanError
from wallscan.inspector import Inspector
from wallscan.limits.memory import MemoryPlan
from wallscan.limits.sizes import MIB
from wallscan.photo import Photo, count_pixels, decode_photo
from wallscan.registry import Registry
from wallscan.settings import Settings
from wallscan.survey.hosting import Surveys
from wallscan.survey.workers import LocalWorkers

T = TypeVar("T")
Record = TypeVar("Record", bound=BaseModel)

MAX_JSON_BYTES = 16 * MIB


class Service:
    """Without a ``registry``, the models are loaded only if a call needs them. ``survey`` is then the only one."""

    def __init__(self, settings: Settings, registry: Registry | None, survey: Path | None = None) -> None:
        plan = MemoryPlan.within(settings.memory_mib)
        self.settings, self._registry = settings, registry
        self.limits = plan.tighten(settings.limits)
        self.admission = Admission(plan, settings.cpus, settings.queue_megapixels_per_cpu * settings.cpus * 1e6)
        self.metrics = Metrics(self.admission)
        self.surveys = Surveys(settings, self.limits, cache(lambda: LocalWorkers(settings, self.inspector)), survey)
        self.writing: dict[tuple[str, str], tuple[str, asyncio.Task[None]]] = {}  # revisions, by survey and format
        self.one_write_up = asyncio.Lock()

    @cached_property
    def inspector(self) -> Inspector:
        return Inspector(self._registry or self.settings.load_registry())

    @property
    def registry(self) -> Registry:
        return self.inspector.registry

    @asynccontextmanager
    async def receive(
        self, request: Request, max_photos: int = 1, fields: Collection[str] = (), min_photos: int = 1
    ) -> AsyncIterator[Upload]:
        """Read a request's photos and the named multipart ``fields``; their room is held inside the block.

        A request that gets here is accepted: ``judge`` and ``run`` make it wait, but never refuse it as busy.
        """
        content_type = request.headers.get("content-type", "")
        async with self._body(
            request, lambda body: parse_upload(content_type, body, max_photos, fields, min_photos)
        ) as upload:
            yield upload

    async def receive_json(self, request: Request, kind: type[Record], refusal: type[WallscanError]) -> Record:
        """Whatever the content type says: curl's own is that of a form. An empty body is an empty object."""

        async def read(body: AsyncIterable[bytes]) -> bytes:
            content = bytearray()
            async for chunk in body:
                content += chunk
                if len(content) > MAX_JSON_BYTES:
                    raise PhotoTooLargeError(f"The body is larger than the limit of {MAX_JSON_BYTES:,} bytes.")
            return bytes(content)

        async with self._body(request, read) as content:
            return await asyncio.to_thread(read_field, kind, content or b"{}", refusal)

    @asynccontextmanager
    async def _body(self, request: Request, read: Callable[[AsyncIterable[bytes]], Awaitable[T]]) -> AsyncIterator[T]:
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
                    received = await read(body)
            except TimeoutError:
                raise SlowUploadError("The upload stalled. Send it again on a better connection.") from None
            self.admission.check_room()
            yield received
        finally:
            self.admission.release(held)

    async def judge(self, request: Request, content: bytes, use: Callable[[Photo], T]) -> T:
        """Decode a photo and call ``use`` on it, on a worker, when there is memory for its pixels."""
        return await self.run(request, await self.pixels_of(content), lambda: use(decode_photo(content, self.limits)))

    async def pixels_of(self, content: bytes) -> int:
        return await asyncio.to_thread(count_pixels, content, self.limits)

    async def run(self, request: Request, pixels: int, job: Callable[[], T]) -> T:
        """Run any job that needs about the memory of a photo of ``pixels``."""
        # Once the body is read, the only message left to receive is the hang-up.
        return await self.admission.run(pixels, job, request.receive)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_service)]
