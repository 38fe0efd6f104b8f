import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from benchmarks.failover import failover
from tests.servers import Gateway, Server, free_port, start_upload, status_of
from tests.stand_ins import encode, wall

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


def test_no_request_is_lost_when_replicas_die_or_restart_behind_the_gateway(program):
    statuses, sent_again = failover(program("nginx"), encode(wall(4, 320, 240), "JPEG"), clients=3, requests_a_step=6)
    assert set(statuses) == {200} and sent_again > 0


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
