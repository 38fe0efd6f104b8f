import asyncio
import json

import httpx
import pytest
from wallscan import AsyncClient, Client, Options, Review, ServiceError, apply_review
from wallscan.api.app import create_app
from wallscan.registry import Registry
from wallscan.settings import Settings

from tests.servers import in_thread
from tests.walls import damaged_wall, model_of

WALL = damaged_wall()
PHOTO = WALL.jpeg()
AUTOMATIC = WALL.inspector().inspect(PHOTO, Options(mm_per_px=0.5, crack_rating="aashto"))
DRAWN = Review(steps=[{"action": "draw", "defect": "rust", "points": [(10, 400), (60, 400), (60, 450)]}], checked=True)
MODEL = model_of({})


@pytest.fixture(scope="module")
def url():
    with in_thread(create_app(Settings(), Registry([MODEL]))) as url:
        yield url


@pytest.fixture
def client(url):
    with Client(url, trust_env=False) as client:
        yield client


@pytest.mark.parametrize("options", [{}, {"overlay": True}, {"crack_rating": "bre-251"}, {"mm_per_px": None}])
def test_the_service_gives_the_functions_answer_and_runs_no_model(client, options):
    arguments = AUTOMATIC, DRAWN, Options(**options), PHOTO
    assert client.review(*arguments) == apply_review(*arguments)
    assert MODEL.detector.calls == 0


def test_a_stored_answer_is_rescaled_without_its_photo(url):
    async def rescale():
        async with AsyncClient(url, trust_env=False) as client:
            return await client.review(AUTOMATIC, options=Options(mm_per_px=0.1))

    assert asyncio.run(rescale()) == WALL.inspector().inspect(PHOTO, Options(mm_per_px=0.1, crack_rating="aashto"))


def test_a_step_that_must_measure_asks_for_the_photo(client):
    with pytest.raises(ServiceError, match="needs the photo") as refusal:
        client.review(AUTOMATIC, DRAWN)
    assert refusal.value.problem.type.endswith(":bad-review")


def spoiled(change):
    fields = AUTOMATIC.model_dump(mode="json")
    change(fields)
    return json.dumps(fields)


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"review": "{}"}, 422, "field `answer`"),
        ({"answer": "{"}, 422, "answer: Invalid JSON"),
        ({"answer": AUTOMATIC.model_dump_json(), "review": '{"steps": [{"action": "erase"}]}'}, 422, "review.steps.0"),
        ({"answer": spoiled(lambda fields: fields["defects"]["crack"]["regions"][0].pop("centre_lines"))}, 422, "C1"),
        ({"answer": spoiled(lambda fields: fields["photo"].update(width=60_000, height=60_000))}, 413, "megapixels"),
    ],
)
def test_a_bad_request_names_its_fault(url, fields, status, cause):
    reply = httpx.post(f"{url}/v1/review", files=fields, trust_env=False)
    assert reply.status_code == status and cause in reply.json()["detail"]
