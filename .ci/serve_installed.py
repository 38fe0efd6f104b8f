"""Start the installed ``wallscan serve`` and use every model of the checkout given as argument."""

import json
import sys
from pathlib import Path

import httpx

checkout = Path(sys.argv[1])
sys.path.append(str(checkout))

import wallscan.photo  # noqa: E402, F401 (it lets Pillow write HEIC)
from wallscan.registry import SHIPPED_MODELS  # noqa: E402

from tests.servers import Server  # noqa: E402
from tests.stand_ins import encode, wall  # noqa: E402

AREAS = [
    {"label": label, "polygon": [[x, 0], [x + 9, 0], [x, 99]]} for label, x in (("efflorescence", 40), ("intact", 99))
]
MARKED = {"training_areas": json.dumps(AREAS)}

assert not SHIPPED_MODELS.resolve().is_relative_to(checkout), "the checkout was imported, not the installed package"
expected = {(path.parts[-3], path.parts[-2]) for path in checkout.glob("models/*/*/manifest.json")}
with Server() as server, httpx.Client(base_url=server.url, timeout=60, trust_env=False) as api:
    models = api.get("/v1/models").raise_for_status().json()["models"]
    assert {(model["name"], model["version"]) for model in models} == expected != set(), models
    for model in models:
        options = {"model": f"{model['name']}:{model['version']}", "mask": "png", "overlay": True}
        api.post("/v1/inspect", params=options, content=encode(wall(4, 640, 480), "JPEG")).raise_for_status()
    for kind in ("pdf", "dxf", "coco"):
        photo = encode(wall(4, 640, 480), "HEIF")
        api.post("/v1/report", params={"format": kind, "mm_per_px": 0.2}, content=photo).raise_for_status()
    api.post("/v1/compare", files={"before": photo, "after": photo}).raise_for_status()
    api.post("/v1/classify/efflorescence?model=rgb-svm", files={"file": photo}, data=MARKED).raise_for_status()
    for page in ("/", "/docs"):
        api.get(page).raise_for_status()
print(f"The installed package serves {len(models)} models.")
