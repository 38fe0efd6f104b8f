import re
from pathlib import Path

from wallscan import Client
from wallscan.api.app import create_app
from wallscan.settings import Settings

from tests import stand_ins
from tests.servers import in_thread
from tests.stand_ins import encode, wall


def test_the_documented_recipe_gives_stable_rated_work_orders():
    page = (Path(__file__).parents[1] / "docs" / "integration.md").read_text()
    recipe = {}
    exec(re.search(r"## From photo to work order.*?```python\n(.*?)```", page, re.DOTALL)[1], recipe)
    with in_thread(create_app(Settings(), stand_ins.registry())) as url, Client(url, trust_env=False) as client:
        first, again, sound, dark = (
            recipe["work_orders"](client, "pier-4", encode(rgb), 0.5)
            for rgb in (wall(4), wall(4), wall(), wall() // 12)
        )
    [((asset, _), order)] = first.items()
    assert (asset, order["action"], order["rating"]) == (
        "pier-4",
        "assess crack",
        "BRE Digest 251: at least category 2",
    )
    assert again == first and sound == {}
    assert [order["action"] for order in dark.values()] == ["retake photo"]
