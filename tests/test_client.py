import asyncio
import time
from email.utils import formatdate

import httpx
import pytest
from wallscan import AsyncClient, Client, Inspector, Options, Review, ServiceError, WallscanError
from wallscan.api.app import create_app
from wallscan.schema.review import Reject
from wallscan.settings import Settings

from tests import stand_ins
from tests.reports import rows_of
from tests.servers import free_port, in_thread
from tests.stand_ins import encode, wall

CRACKED = wall(crack_px=4)
CATALOGUE = {"models": [], "defaults": {}}


@pytest.fixture(scope="module")
def url():
    with in_thread(create_app(Settings(api_keys="key"), stand_ins.registry())) as url:
        yield url


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


def scripted(*replies, **options):
    replies = iter(replies)

    def reply(request):
        if isinstance(answer := next(replies), Exception):
            raise answer
        return answer

    return Client(transport=httpx.MockTransport(reply), **options)


@pytest.mark.parametrize("mask", ["png", "rle"])
def test_the_client_gives_the_inspectors_answer_with_masks_as_arrays(url, mask, tmp_path):
    (path := tmp_path / "wall.png").write_bytes(encode(CRACKED))
    options = Options(mask=mask, mm_per_px=0.5, marker=False, reference="a&b=c /é")
    with Client(url, "key", trust_env=False) as client:
        answer = client.inspect(path, options)
    assert answer.model_dump() == Inspector(stand_ins.registry()).inspect(path, options).model_dump()
    assert (answer.defects["crack"].mask_array() == (CRACKED[..., 0] < 40)).all()
    assert answer.defects["spall"].mask_array().shape == (120, 160) and not answer.defects["spall"].mask_array().any()


def test_the_async_client_has_the_same_calls(url):
    async def ask():
        async with AsyncClient(url, "key", trust_env=False) as client:
            photo = encode(CRACKED)
            return await asyncio.gather(client.inspect(photo), client.classify("bughole", photo), client.models())

    inspection, classification, catalogue = asyncio.run(ask())
    assert (inspection.labels, classification.label, catalogue.models[0].name) == (["crack"], "intact", "plain")


@pytest.mark.parametrize(("key", "status", "cause"), [("key", 422, "cut off"), ("other", 401, "key is wrong")])
def test_a_refusal_carries_the_problem_and_is_not_sent_again(url, waits, key, status, cause):
    with Client(url, key, trust_env=False) as client, pytest.raises(ServiceError, match=cause) as raised:
        client.inspect(encode(CRACKED)[:999])
    assert raised.value.problem.status == status and not waits


def test_retries_wait_at_least_as_long_as_the_service_asks(waits):
    busy = [httpx.Response(503, headers={"retry-after": after}) for after in ("7", formatdate(time.time() + 60))]
    assert scripted(*busy, httpx.ReadError("reset"), httpx.Response(200, json=CATALOGUE)).models().models == []
    assert 7 <= waits[0] < 8 and 30 < waits[1] < 61 and len(waits) == 3


def test_retries_end(waits):
    with pytest.raises(ServiceError, match="502 Bad Gateway"):
        scripted(*[httpx.Response(502, text="<html>")] * 3, retries=2).models()
    with pytest.raises(ServiceError, match="429"):
        scripted(httpx.Response(429, headers={"retry-after": "86400"})).models()
    with pytest.raises(ServiceError, match="ReadTimeout"):
        scripted(httpx.ReadTimeout("")).models()
    assert len(waits) == 2


def test_the_async_client_retries_too():
    replies = iter([httpx.Response(503, headers={"retry-after": "0"}), httpx.Response(200, json=CATALOGUE)])
    assert asyncio.run(AsyncClient(transport=httpx.MockTransport(lambda _: next(replies))).models()).models == []


def test_errors_name_the_address_and_no_secret():
    client = Client(f"http://me:secret@127.0.0.1:{free_port()}/walls", retries=0, trust_env=False)
    with client, pytest.raises(ServiceError, match=r"No answer from http://127.0.0.1:\d+/walls/v1/models"):
        client.models()
    with pytest.raises(ServiceError, match="The API key holds a character") as raised:
        Client(api_key="sec\nret")
    assert "sec" not in str(raised.value)


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_a_survey_is_kept_reviewed_and_reported_through_either_client(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("wallscan.client.requests.MAX_PAGE_PHOTOS", 1)
    monkeypatch.setattr("wallscan.api.surveys.PATIENCE_S", 0)
    rejected, odd = Review(steps=[Reject(defect="crack", place=[(42, 60)])]), "süd/a b#?%.png"
    with in_thread(create_app(Settings(surveys_dir=tmp_path), stand_ins.registry())) as url, asyncio.Runner() as loop:
        client = kind(url, trust_env=False)

        def call(method, *arguments, **keywords):
            result = getattr(client, method)(*arguments, **keywords)
            return loop.run(result) if kind is AsyncClient else result

        call("put_survey", "2026")
        assert call("put_survey", "2027", options=Options(mm_per_px=0.5), previous="2026").previous == "2026"
        assert call("put_photo", "2027", odd, encode(CRACKED)).scale.mm_per_px == 0.5
        call("put_photo", "2027", "b.png", encode(CRACKED), Options(mm_per_px=1), element="Pier")
        assert [(photo.file, photo.element) for photo in call("photos", "2027")] == [("b.png", "Pier"), (odd, "süd")]
        _, etag = call("get_review", "2027", odd)
        assert call("put_review", "2027", odd, rejected, etag).review.steps == rejected.steps
        with pytest.raises(ServiceError, match="has changed"):
            call("put_review", "2027", odd, Review(note="late"), etag)
        assert call("answer", "2027", odd).status == "intact"
        assert [row["element"] for row in rows_of(call("report", "2027", "quantities"))] == ["Pier"]
        with pytest.raises(WallscanError, match="path"):
            call("delete_photo", "2027", "..")
        for _ in range(2):
            call("delete_photo", "2027", "b.png")
        assert call("survey", "2027").photos == 1
        call("delete_survey", "2027")
        call("close")
    assert [path.name for path in tmp_path.iterdir()] == ["2026"]
