"""Check the caller's API key, and where there is none, that a browser does not call for another site."""

import hashlib
import hmac
import re
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer

from wallscan.api.service import CurrentService
from wallscan.errors import BadKeyError, OtherSiteError

LOOPBACK_HOST = re.compile(r"(?i)(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")


def _digest(key: str) -> bytes:
    """Digests are compared, so that the time taken does not tell a key's length either."""
    return hashlib.sha256(key.encode()).digest()


async def require_key(
    service: CurrentService,
    header: Annotated[str | None, Depends(APIKeyHeader(name="X-API-Key", auto_error=False))],
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> None:
    if not service.settings.api_keys:
        return
    offered = header or (bearer and bearer.credentials)
    if not offered:
        raise BadKeyError("This service needs an API key. Send it as `X-API-Key` or `Authorization: Bearer`.")
    known = (_digest(key.get_secret_value()) for key in service.settings.api_keys)
    if not sum(hmac.compare_digest(_digest(offered), key) for key in known):
        raise BadKeyError("The API key is wrong. Ask the service's operator for a current one.")


async def refuse_other_hosts(request: Request, service: CurrentService) -> None:
    """A site can point its own name at this machine, and its scripts would then count as the page's."""
    checked = service.settings.api_keys or service.settings.gateway_checks_keys
    if not checked and not LOOPBACK_HOST.fullmatch(request.headers.get("host", "")):
        raise OtherSiteError(
            "With no API key, surveys are served only at 127.0.0.1 or localhost. Set WALLSCAN_API_KEYS."
        )


async def refuse_other_sites(request: Request, service: CurrentService) -> None:
    """Any site that is open in the same browser can send requests here. The browser says where they come from."""
    origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site")
    if service.settings.api_keys or origin in service.settings.cors_origins:
        return
    # A gateway may have another name than the service, but only the browser sets Sec-Fetch-Site.
    is_own = origin is None or origin.partition("://")[2] == request.headers.get("host") or site == "same-origin"
    if not is_own or site not in (None, "none", "same-origin"):
        raise OtherSiteError(
            "With no API key, other sites may not use the surveys. Add yours to WALLSCAN_CORS_ORIGINS."
        )
