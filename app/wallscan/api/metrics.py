"""The service's Prometheus metrics."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from wallscan.api.admission import Admission

SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self, admission: Admission) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("wallscan_requests", "Requests answered.", ["route", "status"], registry=registry)
        self.request_seconds = Histogram(
            "wallscan_request_seconds", "Time from request to answer.", ["route"], buckets=SECONDS, registry=registry
        )
        self.model_seconds = Histogram(
            "wallscan_model_seconds",
            "Time to judge a decoded photo, for each model that took part.",
            ["route", "model", "version"],
            buckets=SECONDS,
            registry=registry,
        )
        for name, meaning, read in (
            ("pixels_running", "Pixels being judged.", lambda: admission.pixels_running),
            ("pixels_waiting", "Pixels in the queue.", lambda: admission.pixels_waiting),
            ("upload_bytes", "Bytes of uploads held.", lambda: admission.upload_bytes),
        ):
            Gauge(f"wallscan_{name}", meaning, registry=registry).set_function(read)
