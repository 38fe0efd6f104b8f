import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from wallscan import Client

from benchmarks.failover import failover
from tests.reports import rows_of
from tests.servers import WALLSCAN, Gateway, Server, free_port, start_upload, status_of, wait_until
from tests.stand_ins import encode, wall
from tests.walls import Wall

ROOT = Path(__file__).parents[1]


def test_the_dockerfile_passes_hadolint(program):
    linted = subprocess.run([program("hadolint"), ROOT / "Dockerfile"], capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")


def test_compose_needs_a_key_and_publishes_only_the_gateway(program):
    def config(**variables):
        command = [program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
        return subprocess.run(command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True)

    assert "put WALLSCAN_API_KEYS=" in config().stderr
    services = json.loads(config(WALLSCAN_API_KEYS="key").stdout)["services"]
    assert [port["host_ip"] for port in services["gateway"]["ports"]] == ["127.0.0.1"]
    assert "ports" not in services["wallscan"] and services["wallscan"]["read_only"]
    assert services["wallscan"]["environment"]["WALLSCAN_SURVEYS_DIR"] == services["wallscan"]["volumes"][0]["target"]


def test_no_request_is_lost_when_replicas_die_or_restart_behind_the_gateway(program):
    statuses, sent_again = failover(program("nginx"), encode(wall(4, 320, 240), "JPEG"), clients=3, requests_a_step=6)
    assert set(statuses) == {200} and sent_again > 0


def test_two_replicas_share_a_survey_and_lose_nothing_when_one_is_killed(program, tmp_path):
    walls = [Wall(seed=seed).crack([(60, 40), (300, 260), (580, 420)], 4) for seed in range(12)]
    photos = {f"{number // 4}/{number}.jpg": each.jpeg() for number, each in enumerate(walls)}
    out = tmp_path / "site"

    def writer():
        """The replica that has the survey's work lock open."""
        for replica in (first, second):
            if any(file.path.endswith(".work.lock") for file in psutil.Process(replica.process.pid).open_files()):
                return replica
        return None

    with (
        Server(surveys_dir=tmp_path) as first,
        Server(surveys_dir=tmp_path) as second,
        Gateway(program("nginx"), [first.port, second.port]) as gateway,
        Client(gateway.url, trust_env=False) as client,
        ThreadPoolExecutor(4) as threads,
    ):
        client.put_survey("site", options={"mm_per_px": 0.5})
        uploads = {name: threads.submit(client.put_photo, "site", name, content) for name, content in photos.items()}
        wait_until(lambda: sum(upload.done() for upload in uploads.values()) >= 3)
        first.kill()
        answers = {name: upload.result() for name, upload in uploads.items()}
        first.start()
        report, writers = threads.submit(client.report, "site", "pdf"), []
        wait_until(lambda: writers.append(writer()) or writers[-1])
        writers[-1].kill()
        assert report.result().startswith(b"%PDF")
        assert {name: client.answer("site", name) for name in photos} == answers
        served = client.report("site", "quantities")
    assert {name: (out / "photos" / name).read_bytes() for name in photos} == photos
    assert not list(out.rglob("*.wallscan-draft"))
    subprocess.run([WALLSCAN, "report", out], check=True, capture_output=True)
    assert (out / "quantities.csv").read_bytes() == served and len(rows_of(served)) >= 3


@pytest.fixture(scope="module")
def prefixed(program):
    nginx = program("nginx")
    with (
        Server(root_path="/walls", trusted_proxies="127.0.0.1", api_keys="key") as replica,
        Gateway(nginx, [replica.port], "/walls") as gateway,
    ):
        yield replica, gateway


@pytest.mark.parametrize("page", ["/", "/docs"])
def test_pages_work_under_a_prefix(prefixed, page):
    with prefixed[1].client() as api:
        response = api.get(page).raise_for_status()
        links = re.findall(r"""(?:src=|href=|url: )["'](?!data:|#)([^"']+)""", response.text)
        assert links
        for link in map(response.url.join, links):
            assert str(link).startswith(prefixed[1].url + "/") and api.get(link).status_code in (200, 401)
        assert api.get("/openapi.json").json()["servers"] == [{"url": "/walls"}]


def test_curl_may_offer_http_2_to_the_gateway(prefixed, program):
    command = [program("curl"), "-sS", "--http2", "--noproxy", "*", "-H", "x-api-key: key", "-F", "file=@-"]
    reply = subprocess.check_output([*command, prefixed[1].url + "/v1/preview"], input=encode(wall()))
    assert reply.startswith(b"\xff\xd8")


def test_the_replica_sees_the_real_caller_and_its_key(prefixed):
    replica, gateway = prefixed
    headers = {"x-request-id": "job-7", "x-forwarded-for": "127.0.0.9", "x-api-key": "key"}
    with gateway.client() as api:
        assert api.get("/v1/models").status_code == 401
        assert api.get("/v1/models", headers=headers).headers["x-request-id"] == "job-7"
    with replica.client() as proxy:
        proxy.get("/v1/models", headers=headers | {"x-request-id": "job-8"})
        proxy.get("/healthz")
    clients = {
        line.get("request_id"): line.get("client") for line in map(json.loads, replica.log.read_text().splitlines())
    }
    assert (clients["job-7"], clients["job-8"]) == ("127.0.0.1", "127.0.0.9")


def test_the_gateways_own_errors_are_problems(program):
    with Gateway(program("nginx"), [free_port()]) as gateway, gateway.client() as api:
        down = api.post("/v1/inspect", content=b"photo")
        assert (down.status_code, down.json()["status"], down.headers["retry-after"]) == (503, 503, "2")
        assert down.headers["content-type"] == "application/problem+json"
        assert api.get("/metrics").json()["status"] == 404
        assert status_of(start_upload(gateway.url, bytes(257 * 2**20), sent=0)) == 413
