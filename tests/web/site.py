"""What the browser tests run against: known walls, and a service behind a gateway that can be made to misbehave."""

import asyncio
from urllib.parse import unquote

from starlette.responses import HTMLResponse, Response
from wallscan.api.app import create_app
from wallscan.registry import Model, Registry
from wallscan.settings import Settings
from wallscan.vocabulary import Defect, Task

from tests.walls import KnownHeat, Wall, damaged_wall, model_of

KEY, PREFIX = "key-for-the-page-tests", "/walls/north"

DAMAGED = damaged_wall(640, 480)
CARDED = Wall(660, 480).card((200, 240), 0.5).crack([(450, 60), (520, 420)], 2)
CROWDED = Wall(680, 480)
CROWDED.masks[Defect.BUGHOLE][4::8, 4::8] = 255
# Three cracks side by side up to the photo's edge, the widest last, and a bughole inside a spall.
TANGLED = Wall(700, 480).spall((200, 240), 260).bughole((200, 240), 14)
for x, top, width_px in ((666, 40, 2), (679, 80, 3), (692, 120, 4)):
    TANGLED.crack([(x, top), (x, 440)], width_px)
SOUND = Wall(320, 240).rgb()

LOGIN_PAGE = HTMLResponse("<!doctype html><title>Sign in</title>")
BAD_GATEWAY = HTMLResponse("<h1>502 Bad Gateway</h1>", 502)
BUSY = Response(status_code=503, headers={"Retry-After": "1"})


class ByWidth:
    """Knows the truth of the walls above, and finds nothing in any other photo."""

    def detect(self, rgb, defects):
        walls = {wall.surface.shape[1]: wall.masks for wall in (DAMAGED, CARDED, CROWDED, TANGLED)}
        return KnownHeat(walls.get(rgb.shape[1], {})).detect(rgb, defects)


def registry():
    paintable = {"extractor": "colour", "parameters": {"method": "rgb-max-likelihood"}}
    wallnet = Model(model_of({}, "wallnet").manifest.model_copy(update=paintable), ByWidth())
    return Registry([wallnet, model_of({}, "empty", [Task.CRACK_SPALL])])


def service():
    return create_app(Settings(api_keys=[KEY]), registry())


class Gateway:
    """Strips a prefix. A request whose address holds a text in ``held`` waits, or in ``replies`` gets that reply."""

    def __init__(self, app, prefix=PREFIX):
        self.app, self.prefix = app, prefix
        self.reset()

    def reset(self):
        self.held, self.replies, self.seen, self.hung_up = set(), {}, [], []

    def count(self, text):
        return sum(text in address for address in self.seen)

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        if not scope["path"].startswith(self.prefix):
            return await Response(status_code=404)(scope, receive, send)
        path = scope["path"].removeprefix(self.prefix) or "/"
        address = f"{path}?{unquote(scope['query_string'].decode())}&"
        messages = [await receive()]
        while messages[-1].get("more_body"):
            messages.append(await receive())
        self.seen.append(address)
        hang_up = asyncio.ensure_future(receive())
        while any(text in address for text in list(self.held)) and not hang_up.done():
            await asyncio.sleep(0.02)
        if hang_up.done():
            return self.hung_up.append(address)

        async def replay():
            return messages.pop(0) if messages else await asyncio.shield(hang_up)

        app = next((reply for text, reply in self.replies.items() if text in address), self.app)
        return await app(scope | {"path": path}, replay, send)
