"""Check the caller's API key."""

import hashlib
import hmac
from typing import Annotated

from fastapi import Depends
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer

from wallscan.api.service import CurrentService
from wallscan.errors import BadKeyError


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
