import asyncio

import httpx
import pypdfium2
import pytest
from wallscan import AsyncClient, Client, Options
from wallscan.api.app import create_app
from wallscan.settings import Settings

from tests.compare import visits
from tests.servers import in_thread

BEFORE, AFTER = visits.photos(visits.wall(2), visits.wall(4))


@pytest.fixture(scope="module")
def url():
    with in_thread(create_app(Settings(max_pixels=400_000), visits.registry())) as url:
        yield url


def post(url, files, **query):
    return httpx.post(f"{url}/v1/compare", files=files, params=query, trust_env=False, timeout=60)


def test_both_clients_give_what_the_inspector_gives(url):
    async def ask():
        async with AsyncClient(url, trust_env=False) as client:
            return await client.compare(BEFORE, AFTER, options)

    options = Options(mm_per_px=0.2)
    with Client(url, trust_env=False) as client:
        answers = client.compare(BEFORE, AFTER, options), asyncio.run(ask())
    local = visits.inspector().compare(BEFORE, AFTER, options)
    assert [answer.model_dump_json() for answer in answers] == [local.model_dump_json()] * 2
    assert local.verdict == "grown" and local.changes[0].width_change_mm == pytest.approx(0.4, abs=0.1)


def test_the_pdf_says_what_has_grown(url):
    response = post(url, {"before": BEFORE, "after": AFTER}, format="pdf", title="Pier #4 *east*")
    text = pypdfium2.PdfDocument(response.content)[0].get_textpage().get_text_range()
    assert "Pier #4 *east*" in text and "Grown: 1 crack grown." in text and "C1 → C1" in text


@pytest.mark.parametrize(
    ("files", "status", "words"),
    [
        ({"before": BEFORE}, 422, "`before` and `after`"),
        ({"file": BEFORE}, 422, "`before` and `after`"),
        ({"before": BEFORE, "after": b"not a photo"}, 415, "after: "),
        ({"before": BEFORE[:5000], "after": AFTER}, 422, "before: "),
        ({"before": BEFORE, "after": visits.Wall(500, 500).jpeg()}, 413, "both together"),
    ],
)
def test_a_refusal_names_the_field(url, files, status, words):
    response = post(url, files)
    assert response.status_code == status and words in response.json()["detail"]
