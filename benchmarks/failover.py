"""Kill a replica, then restart both in turn, behind nginx with the shipped configuration. No client retries."""

import argparse
import json
import shutil
import threading
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import httpx

from benchmarks.photos import Photos, add_photo_argument
from benchmarks.targets import Table
from tests.servers import Gateway, Server, wait_until

MOST_REQUESTS_A_CLIENT = 5000
PAUSE_S = 0.05  # leaves a restarting replica some processor time


def failover(nginx, photo, clients, requests_a_step, model=None):
    """The statuses that callers saw, and how many requests the gateway sent to a second replica."""
    statuses, finished = [], threading.Event()

    def call():
        with gateway.client(params={"model": model} if model else {}) as api:
            for _ in range(MOST_REQUESTS_A_CLIENT):
                if finished.is_set():
                    return
                try:
                    statuses.append(api.post("/v1/classify/efflorescence", content=photo).status_code)
                except httpx.TransportError as error:
                    statuses.append(type(error).__name__)
                finished.wait(PAUSE_S)

    with (
        Server() as first,
        Server() as second,
        Gateway(nginx, [first.port, second.port]) as gateway,
        ThreadPoolExecutor(clients) as pool,
    ):
        callers = [pool.submit(call) for _ in range(clients)]
        try:
            for step in (first.kill, first.start, second.stop, second.start, first.stop, first.start, finished.set):
                enough = len(statuses) + requests_a_step
                wait_until(lambda enough=enough: len(statuses) >= enough or all(map(Future.done, callers)))
                step()
        finally:
            finished.set()
        for caller in callers:
            caller.result()
        log = Path(gateway.folder.name, "access.log").read_text().splitlines()
    return Counter(statuses), sum("," in json.loads(line)["replicas"] for line in log)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_photo_argument(parser)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    nginx = shutil.which("nginx") or parser.error("nginx is not on PATH")
    statuses, sent_again = failover(nginx, Photos(arguments.photo).jpeg(1), 8, 20, arguments.model)
    table = Table()
    table.row("statuses", str(dict(statuses)), "only 200", set(statuses) == {200})
    table.row("sent again by the gateway", str(sent_again), "some", sent_again > 0)
    table.exit()
