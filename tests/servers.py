"""Real servers on loopback, for the tests and the benchmarks."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import uvicorn

WALLSCAN = str(Path(sys.executable).with_name("wallscan"))
GATEWAY_CONFIG = Path(__file__).parents[1] / "deploy" / "nginx.conf"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)


class Server:
    """``wallscan serve``; keywords are settings."""

    def __init__(self, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [WALLSCAN, "serve", "--port", str(self.port)]
        self.environment = os.environ | {f"WALLSCAN_{name.upper()}": str(value) for name, value in settings.items()}
        self.folder = tempfile.TemporaryDirectory()
        self.log = Path(self.folder.name) / "log"

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self.command, env=self.environment, stdout=log, stderr=log)
        try:
            wait_until(self._listens)
        except BaseException:
            self.kill()
            raise
        return self

    def _listens(self):
        assert self.process.poll() is None, self.log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def client(self, **options):
        return httpx.Client(base_url=self.url, timeout=300, trust_env=False, **options)

    def stop(self):
        self.process.terminate()
        self.process.wait(300)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()
        self.folder.cleanup()


class Gateway(Server):
    """nginx with the shipped configuration. Only its addresses and folder change, and its prefix if one is given."""

    def __init__(self, nginx, replica_ports, prefix=""):
        super().__init__()
        folder = Path(self.folder.name)
        folder.chmod(0o755)  # started by root, nginx's workers are nobody
        config = GATEWAY_CONFIG.read_text()
        for shipped, local in {
            r"listen 8080": f"listen 127.0.0.1:{self.port}",
            r" *resolver .*\n": "",
            r"server wallscan:8000 resolve(.*)": "".join(rf"server 127.0.0.1:{port}\1\n" for port in replica_ports),
            r"/tmp/": f"{folder}/",
            r"/dev/stdout": str(folder / "access.log"),
            r"location / \{": f"location {prefix}/ {{",
        }.items():
            config, count = re.subn(shipped, local, config)
            assert count, f"deploy/nginx.conf no longer has {shipped!r}"
        (folder / "nginx.conf").write_text(config)
        self.url += prefix
        self.command = [nginx, "-e", "stderr", "-c", str(folder / "nginx.conf"), "-g", "daemon off;"]


@contextmanager
def in_thread(app):
    """Serve an application from this process, and yield its address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", loop="asyncio"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def start_upload(url, content, sent=None, path="/v1/inspect"):
    """An open socket that has sent a request with the first ``sent`` bytes of its body."""
    connection = socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=60)
    connection.sendall(f"POST {path} HTTP/1.1\r\nHost: wall\r\nContent-Length: {len(content)}\r\n\r\n".encode())
    connection.sendall(content[:sent])
    return connection


def status_of(connection):
    with connection, connection.makefile("rb") as reply:
        return int(reply.readline().split()[1])
