"""Run the application under uvicorn, with JSON logs."""

import gc
import ipaddress
import logging
import re
from importlib import import_module
from threading import Timer
from typing import Any

import uvicorn
from pythonjsonlogger.core import RESERVED_ATTRS
from threadpoolctl import threadpool_limits

from wallscan.api.app import create_app
from wallscan.errors import BadSettingError
from wallscan.settings import Settings

KEEP_ALIVE_S = 75  # longer than a gateway's 60, so that the gateway is the one to close an idle connection
WARM_UP_DELAY_S = 0.5
# uvicorn gives both for each offer to upgrade, which a server is free to pass over.
UPGRADE_WARNING = re.compile("Unsupported upgrade request|No supported WebSocket library")
LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": ["levelname", "name", "message"],
            "rename_fields": {"levelname": "level", "name": "logger"},
            "reserved_attrs": [*RESERVED_ATTRS, "color_message"],
            "timestamp": True,
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "INFO"},
}


def check_exposure(host: str, settings: Settings) -> None:
    """Refuse to listen beyond loopback with nobody checking keys."""
    try:
        loopback = ipaddress.ip_address(host).is_loopback
    except ValueError:
        loopback = host == "localhost"
    if not (loopback or settings.api_keys or settings.gateway_checks_keys):
        raise BadSettingError(
            f"Listening on {host!r} would let anyone on the network in. Set WALLSCAN_API_KEYS, "
            "or WALLSCAN_GATEWAY_CHECKS_KEYS=true if a gateway in front checks callers."
        )


def _warm_up() -> None:
    # scikit-learn takes a second to import, which neither the start nor the first marked photo should pay.
    import_module("wallscan.learners.colour_table")
    gc.freeze()  # else each full collection walks every module, and holds up the probes for 0.1 s


def serve(host: str, port: int, settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl-C, then finish what was accepted."""
    check_exposure(host, settings)
    app = create_app(settings)
    threadpool_limits(settings.cpus)
    Timer(WARM_UP_DELAY_S, _warm_up).start()
    logging.getLogger("uvicorn.error").addFilter(lambda record: not UPGRADE_WARNING.match(str(record.msg)))
    uvicorn.run(
        app,
        host=host,
        port=port,
        root_path=settings.root_path,
        proxy_headers=bool(settings.trusted_proxies),
        forwarded_allow_ips=[str(network) for network in settings.trusted_proxies],
        timeout_keep_alive=KEEP_ALIVE_S,
        log_config=LOGGING,
        access_log=False,
        server_header=False,
        ws="none",
        http="h11",  # httptools drops the body of a request that offers `Upgrade: h2c`, as Java and curl do
    )
