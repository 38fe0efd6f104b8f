import csv
import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from wallscan import Options
from wallscan.errors import SurveyError, UnknownModelError
from wallscan.settings import Settings
from wallscan.survey.run import run_survey
from wallscan.survey.store import open_store
from wallscan.survey.workers import LocalWorkers, open_workers

from tests import stand_ins
from tests.servers import WALLSCAN, wait_until
from tests.stand_ins import encode, wall

pytestmark = pytest.mark.usefixtures("plain_model")


@pytest.fixture
def photos(tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else encode(content))


def survey(photos, out, report_photos=0, **options):
    return run_survey(photos, out, LocalWorkers(Settings(cpus=2)), Options(**options), report_photos)


def summary(out):
    with (out / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def results(out):
    return sorted(path.relative_to(out / "results").as_posix() for path in (out / "results").rglob("*.json"))


def test_the_summary_lists_every_photo_worst_first(photos, out):
    files = {"a/wall.png": wall(), "b/wall.png": wall(2), "c/d/NO-ENDING": wall(8), "dark.PNG": wall() // 12}
    save(photos, files | {"cut.jpg": encode(wall(), "JPEG")[:999], "notes.txt": b"x", "._wall.jpg": b"x"})
    tally = survey(photos, out)
    assert [(row["file"], row["status"], row["crack_count"]) for row in summary(out)] == [
        ("c/d/NO-ENDING", "defects", "1"),
        ("b/wall.png", "defects", "1"),
        ("dark.PNG", "undetermined", ""),
        ("cut.jpg", "failed", ""),
        ("a/wall.png", "intact", "0"),
    ]
    assert "cut off" in summary(out)[3]["note"] and "cut off" in tally.failures[0] and tally.other_files == 1
    result = json.loads((out / "results/b/wall.png.json").read_text())
    assert (result["format_version"], result["answer"]["labels"]) == (1, ["crack"])


def test_the_report_counts_every_photo_and_shows_the_worst(photos, out, program):
    save(photos, {"wide.png": wall(8), "fine.png": wall(2), "dark.png": wall() // 12, "empty.jpg": b""})
    survey(photos, out, report_photos=1)
    text = subprocess.check_output([program("pdftotext"), out / "report.pdf", "-"], text=True)
    assert text.count("wide.png") > text.count("fine.png") == 1
    assert "Undetermined" in text and "The file is empty" in text and "No defects found" not in text


def test_odd_names_links_and_pipes_neither_stop_it_nor_become_formulas(photos, out):
    long = "w" * 250
    save(photos, {"=1+1.png": wall(), 'a,"b\n.png': wall(), os.fsdecode(b"caf\xe9.png"): wall(), f"{long}.png": wall()})
    (photos / "loop").symlink_to(photos)
    (photos / "gone.jpg").symlink_to("nowhere")
    os.mkfifo(photos / "pipe.jpg")
    assert survey(photos, out).statuses == {"intact": 4, "failed": 2}
    assert {"'=1+1.png", 'a,"b\\x0a.png', "caf\\xe9.png", f"{long}.png"} < {row["file"] for row in summary(out)}
    assert survey(photos, out).reused == 4


def test_only_what_changed_is_judged_again(photos, out, monkeypatch):
    save(photos, {name: wall() for name in ("kept.png", "changed.png", "removed.png", "torn.png")})
    survey(photos, out, overlay=True)
    before = (photos / "changed.png").stat()
    save(photos, {"changed.png": wall(4)})
    os.utime(photos / "changed.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    (photos / "removed.png").unlink()
    (out / "results/torn.png.json").write_text('{"format_v')
    assert survey(photos, out, overlay=True).reused == 1
    assert summary(out)[0]["labels"] == "crack" and len(summary(out)) == len(results(out)) == 3
    assert len(list((out / "overlays").iterdir())) == 3

    assert [survey(photos, out, mm_per_px=0.5).reused for _ in range(2)] == [0, 3]
    assert not list((out / "overlays").iterdir())
    monkeypatch.setattr(Settings, "load_registry", lambda _: stand_ins.registry(version="1.0.1"))
    assert survey(photos, out, mm_per_px=0.5).reused == 0


def test_its_own_output_is_not_surveyed(photos):
    save(photos, {"wall.png": wall(4)})
    assert [survey(photos, photos / "out", overlay=True).statuses.total() for _ in range(2)] == [1, 1]


def test_a_mistake_on_the_command_line_loses_nothing(photos, out, tmp_path):
    save(tmp_path, {"photos/wall.png": wall(), "other/x.png": wall(), "mine/summary.csv": b"mine", "empty/x.txt": b""})
    survey(photos, out)
    for folder, target, cause in [
        (tmp_path / "other", out, "holds the survey of"),
        (tmp_path / "empty", out, "no photos"),
        (photos, tmp_path / "mine", "not from a survey"),
        (photos, photos, "inside --out"),
    ]:
        with pytest.raises(SurveyError, match=cause):
            survey(folder, target)
    with pytest.raises(UnknownModelError):
        survey(photos, out, model="typo")
    with open_store(out, str(photos)), pytest.raises(SurveyError, match="Another survey"):
        survey(photos, out)
    assert len(summary(out)) == len(results(out)) == 1 and (tmp_path / "mine/summary.csv").read_text() == "mine"


def test_it_resumes_after_kill_9(photos, out):
    names = [f"{number:02}.png" for number in range(16)]
    save(photos, {name: wall(4, seed=seed) for seed, name in enumerate(names)})
    command = [WALLSCAN, "survey", photos, "--out", out, "--report-photos", "1"]
    with subprocess.Popen(command) as first:
        wait_until(lambda: len(results(out)) >= 2)
        first.kill()
    done = len(results(out))
    assert first.returncode == -signal.SIGKILL
    assert f"Kept from an earlier run: {done}." in subprocess.check_output(command, text=True)
    assert sorted(row["file"] for row in summary(out)) == names and results(out) == [f"{name}.json" for name in names]


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # the killed worker's sockets
def test_a_dask_cluster_that_loses_a_worker_finishes_the_survey(photos, out, extra):
    save(photos, {f"{number:02}.png": wall(4, seed=number) for number in range(16)} | {"empty.jpg": b""})
    shape = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        extra("distributed").LocalCluster(**shape, silence_logs=50) as cluster,
        open_workers(cluster.scheduler_address, Settings()) as workers,
        ThreadPoolExecutor() as background,
    ):
        running = background.submit(run_survey, photos, out, workers, Options(), 0)
        wait_until(lambda: results(out) and cluster.scheduler.workers.peekitem(0)[1].processing)
        victim = cluster.workers[cluster.scheduler.workers.peekitem(0)[1].name]
        os.kill(victim.pid, signal.SIGKILL)
        assert not running.done()
        assert running.result().failures == ["empty.jpg: not judged. The file is empty. Send the photo again."]
    assert len(summary(out)) == len(results(out)) == 17
