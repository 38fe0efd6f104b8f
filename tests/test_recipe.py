import copy
import re
from pathlib import Path

import pytest
from wallscan import Client
from wallscan.api.app import create_app
from wallscan.settings import Settings

from tests.compare import visits
from tests.compare.visits import photos, wall
from tests.servers import in_thread
from tests.walls import encode


@pytest.fixture(scope="module")
def recipe():
    page, names = (Path(__file__).parents[1] / "docs" / "integration.md").read_text(), {}
    exec(re.search(r"## From photo to work order.*?```python\n(.*?)```", page, re.DOTALL)[1], names)
    return names["first_visit"], names["next_visit"]


@pytest.fixture(scope="module")
def client():
    with in_thread(create_app(Settings(), visits.registry())) as url, Client(url, trust_env=False) as client:
        yield client


def test_the_documented_recipe_opens_one_order_for_all_of_an_assets_cracks(recipe, client):
    first_visit, orders = recipe[0], {}
    cracked = wall(4).crack([(40, 40), (200, 60)], 2).jpeg()
    for asset, photo in (("pier", cracked), ("pier", cracked), ("sound", wall(share=0).jpeg())):
        first_visit(orders, client, asset, photo, 0.5)
    rating = "BRE Digest 251: at least category 2"
    assert orders == {("pier", "crack"): {"action": "assess", "growth": [], "rating": rating, "findings": ["C1", "C2"]}}
    first_visit(orders, client, "dark", encode(wall().rgb() // 12), 0.5)
    assert orders["dark", "photo"]["action"] == "retake"


def test_the_next_visit_updates_that_order(recipe, client):
    (first_visit, next_visit), orders = recipe, {}
    (old, same), wider = photos(wall(4), wall(4)), photos(wall(4), wall(6))[1]
    first_visit(orders, client, "pier", old, 0.5)
    opened = copy.deepcopy(orders)
    next_visit(orders, client, "pier", old, wall(seed=3).jpeg(), 0.5)
    assert orders["pier", "photo"]["action"] == "retake"
    next_visit(orders, client, "pier", old, same, 0.5)
    assert orders == opened
    for _ in range(2):
        next_visit(orders, client, "pier", old, wider, 0.5)
    (order,) = orders.values()
    assert order["action"] == "assess urgently"
    assert order["growth"] == [{"was": ["C1"], "is": ["C1"], "wider_mm": pytest.approx(1, abs=0.25)}]
