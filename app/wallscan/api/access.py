"""Give each request an id, a log line and a place in the metrics."""

import logging
import re
import time
import uuid

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wallscan.api.metrics import Metrics

log = logging.getLogger("wallscan.access")

REQUEST_ID = "X-Request-ID"
PLAIN_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
PROBES = ("/healthz", "/readyz")


def route_of(scope: Scope) -> str:
    """The route's pattern, never the caller's text: that could hold a secret, and would make labels without end."""
    return str(getattr(scope.get("route"), "path", "other"))


class AccessLog:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app, self.metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        offered = Headers(scope=scope).get(REQUEST_ID, "")
        request_id = offered if PLAIN_ID.fullmatch(offered) else uuid.uuid4().hex
        status, start = 500, time.perf_counter()

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update({REQUEST_ID: request_id, "X-Content-Type-Options": "nosniff"})
            await send(message)

        try:
            await self.app(scope, receive, send_with_id)
        finally:
            seconds, route = time.perf_counter() - start, route_of(scope)
            self.metrics.requests.labels(route, status).inc()
            self.metrics.request_seconds.labels(route).observe(seconds)
            facts = {
                "request_id": request_id,
                "client": (scope.get("client") or [None])[0],
                "method": scope["method"],
                "route": route,
                "status": status,
                "seconds": round(seconds, 4),
            }
            log.log(logging.DEBUG if route in PROBES else logging.INFO, "request", extra=facts)
