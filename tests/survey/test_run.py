import base64
import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from wallscan import Inspector, Options
from wallscan.errors import SurveyError, UnknownModelError
from wallscan.settings import Settings
from wallscan.survey.claim import claim
from wallscan.survey.run import run_survey
from wallscan.survey.store import Survey
from wallscan.survey.workers import LocalWorkers, open_workers
from wallscan.survey.write_up import write_up

from tests import stand_ins
from tests.servers import WALLSCAN, wait_until
from tests.stand_ins import encode, wall
from tests.surveys import save, summary, survey, table

pytestmark = pytest.mark.usefixtures("plain_model")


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
    assert text.index("Photo, not shown") < text.rindex("fine.png") and text.rindex("wide.png") < text.index(
        "not shown"
    )
    assert "too dark" in text and "The file is empty" in text and "No defects found" not in text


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
    monkeypatch.setattr(Settings, "load_registry", lambda _: stand_ins.registry(version="1.0.1"))
    assert survey(photos, out, mm_per_px=0.5).reused == 0


def test_overlays_are_neither_lost_nor_left_out_of_date_and_cost_no_new_inspection(photos, out):
    save(photos, {"same.png": wall(4), "changed.png": wall(4)})
    survey(photos, out)
    assert survey(photos, out, overlay=True).reused == 2
    before = {path.name: path.read_bytes() for path in (out / "overlays").iterdir()}
    save(photos, {"changed.png": wall(12)})
    assert survey(photos, out).reused == 1
    unchanged = {path.name: path.read_bytes() == before[path.name] for path in (out / "overlays").iterdir()}
    assert unchanged == {"same.png.jpg": True, "changed.png.jpg": False}


def test_overlays_among_the_photos_are_not_inspected(photos, out):
    answer = Inspector(stand_ins.registry()).inspect(encode(wall(4)), Options(overlay=True))
    save(photos, {"a.png": wall(4), "marked.jpg": base64.b64decode(answer.overlay_jpeg), "a.png.overlay.jpg": wall()})
    assert survey(photos, out).statuses.total() == 1


def test_a_folder_named_like_a_result_or_an_overlay_clashes_with_neither(photos, out):
    names = ["b.jpg", "b.jpg.jpg/c.png", "b.jpg.json/c.png", "b.jpg.json_/c.png"]
    save(photos, dict.fromkeys(names, wall(4)))
    assert [survey(photos, out, overlay=True).reused for _ in range(2)] == [0, 4]
    assert [row["file"] for row in summary(out)] == names and len(list((out / "overlays").rglob("c.png.jpg"))) == 3


def test_photos_csv_gives_elements_notes_and_scales_and_only_a_new_scale_needs_a_new_inspection(photos, out):
    save(photos, {"north/a.png": wall(4), "b.png": wall(4, seed=1), "sound.png": wall(seed=2)})
    save(photos, {"photos.csv": b"file;element;note;mm_per_px\nB.PNG;Pier;wet;0,5\nlost.png;Pier;;\n"})
    tally = survey(photos, out)
    assert tally.other_files == 0 and tally.failures[0].startswith("lost.png: not judged. There is no such file")
    findings = [(row["file"], row["element"], row["number"], row["inspector_note"]) for row in table(out, "findings")]
    assert findings == [("b.png", "Pier", "C1", "wet"), ("north/a.png", "north", "C1", "")]
    cracks = [row for row in table(out, "quantities") if row["defect"] == "crack"]
    assert [(row["element"], row["band"]) for row in cracks] == [("Pier", "1 to 5 mm"), ("north", "no scale")]
    assert float(cracks[0]["length_mm"]) == pytest.approx(50, rel=0.05)

    save(photos, {"photos.csv": b"file,element,mm_per_px\nb.png,Wing,0.5\na.png,,0.1\n"})
    assert survey(photos, out).reused == 2
    assert [row["element"] for row in table(out, "findings") if row["length_mm"]] == ["Wing", "north"]


def test_the_reports_go_only_once_a_result_changes_and_half_a_survey_is_not_written_up(photos, out):
    def interrupted(planned):
        yield from planned
        raise KeyboardInterrupt

    def stop_late():
        with pytest.raises(KeyboardInterrupt):
            run_survey(photos, out, LocalWorkers(Settings()), Options(), track=interrupted)

    save(photos, {"a.png": wall()})
    survey(photos, out)
    stop_late()
    assert (out / "report.pdf").exists()
    save(photos, {"b.png": wall(4)})
    stop_late()
    with pytest.raises(SurveyError, match="not finished"):
        write_up(Survey(out))
    assert not (out / "report.pdf").exists() and not (out / "summary.csv").exists()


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
    with claim(out, photos), pytest.raises(SurveyError, match="Another survey"):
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
