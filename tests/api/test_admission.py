import contextlib
import select
import threading
import time

import httpx
import pytest
from PIL import Image
from wallscan.api.app import create_app
from wallscan.limits.memory import MemoryPlan, working_bytes
from wallscan.settings import Settings

from tests import stand_ins
from tests.servers import in_thread, start_upload, status_of, wait_until
from tests.stand_ins import encode, wall

SMALL = encode(wall())


class Held(stand_ins.DarkIsCracked):
    """Keeps each photo until it is let go."""

    def __init__(self):
        self.go, self.seen = threading.Event(), []

    def detect(self, rgb, defects):
        self.seen.append(rgb.shape[1])
        assert self.go.wait(60)
        return super().detect(rgb, defects)


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:

        def start(**settings):
            model = Held()
            app = create_app(Settings(**settings), stand_ins.registry(model))
            url = stack.enter_context(in_thread(app))
            stack.callback(model.go.set)
            return url, model, app.state.service.admission

        yield start


def test_a_full_queue_refuses_before_the_upload_and_probes_still_answer(serve):
    url, model, admission = serve(cpus=1, queue_megapixels_per_cpu=1)
    accepted = [start_upload(url, SMALL)]
    wait_until(lambda: model.seen)
    accepted += [start_upload(url, SMALL), start_upload(url, SMALL)]
    wait_until(lambda: admission.pixels_waiting == 1_000_000)
    assert status_of(start_upload(url, SMALL, sent=0)) == 503
    with httpx.Client(base_url=url, trust_env=False) as api:
        assert int(api.post("/v1/inspect", content=SMALL).headers["retry-after"]) >= 1
        assert api.get("/readyz").is_success
    model.go.set()
    assert [status_of(each) for each in accepted] == [200] * 3
    assert (admission.pixels_running, admission.pixels_waiting) == (0, 0)


def test_photos_run_together_only_if_their_pixels_fit_and_none_jumps_the_queue(serve):
    url, model, admission = serve(cpus=4, memory_mib=768)
    side = int((0.6 * MemoryPlan.within(768).work_bytes / working_bytes(1)) ** 0.5)
    large, requests = encode(Image.new("L", (side, side), 128)), []
    for photo, running, waiting in [(large, 1, 0), (SMALL, 2, 0), (large, 2, side**2), (SMALL, 2, side**2 + 500_000)]:
        requests.append(start_upload(url, photo))
        wait_until(lambda state=(running, waiting): (len(model.seen), admission.pixels_waiting) == state)
    assert status_of(start_upload(url, encode(Image.new("L", (2 * side, side))))) == 413
    model.go.set()
    assert [status_of(each) for each in requests] == [200] * 4


def test_a_caller_that_hangs_up_frees_its_place_and_costs_no_work(serve):
    url, model, admission = serve(cpus=1)
    first = start_upload(url, SMALL)
    wait_until(lambda: model.seen)
    with start_upload(url, SMALL), start_upload(url, SMALL, sent=100):
        wait_until(lambda: admission.pixels_waiting and admission.upload_bytes == 2 * len(SMALL) + 100)
    wait_until(lambda: (admission.pixels_waiting, admission.upload_bytes) == (0, len(SMALL)))
    model.go.set()
    assert status_of(first) == 200 and len(model.seen) == 1


def test_a_trickled_upload_is_dropped_however_fast_it_began(serve):
    url, _, admission = serve(upload_grace_s=0.3)
    connection = start_upload(url, bytes(5_000_000), sent=4_000_000)
    for _ in range(400):
        if select.select([connection], [], [], 0.05)[0]:
            break
        connection.sendall(b"x")
    else:
        pytest.fail("the trickle was never cut")
    assert status_of(connection) == 408 and admission.upload_bytes == 0


def test_a_slow_but_steady_upload_may_outlast_the_grace(serve):
    url, model, _ = serve(upload_grace_s=1, upload_min_bytes_per_s=100)
    model.go.set()
    connection = start_upload(url, SMALL, sent=len(SMALL) - 1500)
    for at in range(len(SMALL) - 1500, len(SMALL), 100):
        time.sleep(0.1)
        connection.sendall(SMALL[at : at + 100])
    assert status_of(connection) == 200


def test_uploads_share_a_bounded_room(serve):
    url, _, admission = serve(memory_mib=768)
    most = bytes(MemoryPlan.within(768).upload_bytes * 2 // 3)
    with start_upload(url, most, sent=len(most) - 1):
        wait_until(lambda: admission.upload_bytes == len(most) - 1)
        assert status_of(start_upload(url, most, sent=0)) == 503
