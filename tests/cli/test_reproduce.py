import csv
import socket

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner
from wallscan.cli.main import app
from wallscan.errors import BadDatasetError, BadOptionError
from wallscan.vocabulary import Defect, Label

from tests.walls import Wall, encode

QUICK = ["--rounds", "3", "--divisions", "1", "--division-rounds", "2", "--members", "1", "--evaluations", "8"]


@pytest.fixture(autouse=True)
def _extras(extra):
    extra("matplotlib")
    extra("minionpy")


def reproduce(paper, data, out, *options):
    """The command's tables, by name."""
    arguments = ["reproduce", paper, str(data), "--out", str(out), "--jobs", "1", *options]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    page = (out / paper / "results.md").read_text()
    assert all(f"({plot.name})" in page for plot in (out / paper).glob("*.png"))
    return {path.stem: list(csv.DictReader(path.read_text().splitlines())) for path in (out / paper).glob("*.csv")}


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Only the fourth column tells the classes apart."""
    monkeypatch.setattr("wallscan.training.reproduce.bughole.DRAWS", 1)
    monkeypatch.setattr("wallscan.training.reproduce.bughole.CURVE", (1, 20))
    rows, classes = np.random.default_rng(0).normal(size=(120, 108)), np.arange(120) % 2
    rows[:, 3] += 4 * classes
    np.savetxt(tmp_path / "table.csv", np.column_stack([rows, classes]), delimiter=",")
    return tmp_path / "table.csv"


def test_a_dask_cluster_gives_the_same_bughole_tables_as_one_process(table, tmp_path, extra):
    distributed = extra("distributed")
    alone = reproduce("bughole", table, tmp_path / "alone", *QUICK)

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster:
        spread = reproduce("bughole", table, tmp_path / "spread", *QUICK, "--scheduler", cluster.scheduler_address)
        with distributed.Client(cluster) as client:
            tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)

    assert spread == alone
    assert len(tasks) == 2
    assert min(tasks.values()) > 0
    assert alone["scores"][0]["Column"] == "4"
    assert sum(int(row["Rounds"]) for row in alone["winners"]) == 3
    assert float(alone["dimension"][0]["Resamples"]) > 0.9


def test_a_finished_bughole_run_is_not_computed_again(table, tmp_path, monkeypatch):
    first = reproduce("bughole", table, tmp_path, *QUICK)
    monkeypatch.delattr("wallscan.learners.voting.play_round")

    assert reproduce("bughole", table, tmp_path, *QUICK) == first


def test_a_scheduler_that_does_not_answer_is_named(table, tmp_path, monkeypatch, extra):
    extra("distributed")
    monkeypatch.setattr("wallscan.training.reproduce.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))

        with pytest.raises(BadOptionError, match=r"No Dask scheduler answers at 127\.0\.0\.1"):
            reproduce("bughole", table, tmp_path, "--scheduler", f"127.0.0.1:{closed.getsockname()[1]}")


def save(folder, name, wall):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.png").write_bytes(encode(wall.rgb()))


def test_the_machines_tell_five_rendered_classes_apart(tmp_path, monkeypatch):
    monkeypatch.setattr("wallscan.training.fitting.papers.steerable.PENALTIES", (8.0,))
    monkeypatch.setattr("wallscan.training.fitting.papers.steerable.GAMMAS", (0.025,))
    for number in range(10):
        at = 85 + 3 * number
        walls = [Wall(200, 200, 5 * number + kind) for kind in range(5)]
        save(tmp_path / "photos" / Label.LONGITUDINAL_CRACK, number, walls[0].crack([(at, 0), (at + 5, 199)], 5))
        save(tmp_path / "photos" / Label.TRANSVERSE_CRACK, number, walls[1].crack([(0, at), (199, at + 5)], 5))
        save(tmp_path / "photos" / Label.DIAGONAL_CRACK, number, walls[2].crack([(0, number), (190, 199)], 5))
        save(tmp_path / "photos" / Label.SPALL, number, walls[3].spall((at, 100), 130))
        save(tmp_path / "photos" / Label.INTACT, number, walls[4])

    tables = reproduce("crack-spall", tmp_path / "photos", tmp_path, "--splits", "2")

    overall = {(row["Classifier"], row["Source"]): float(row["overall"]) for row in tables["accuracy"]}
    assert min(overall["LSSVM", "ours"], overall["SVM", "ours"]) >= 90
    assert overall["LSSVM", "paper"] == 85.13
    assert (len(tables["wilcoxon"]), len(tables["r"])) == (15, 5)


def test_photos_that_lack_a_class_are_refused_with_its_name(tmp_path):
    save(tmp_path / "photos" / "spall", 0, Wall(200, 200).spall((100, 100)))
    save(tmp_path / "photos" / "intact", 0, Wall(200, 200, 1))

    with pytest.raises(BadDatasetError, match="diagonal_crack has 0, spall has 1"):
        reproduce("crack-spall", tmp_path / "photos", tmp_path)


def test_a_pale_deposit_is_found_until_the_light_is_uneven(tmp_path):
    wall = Wall(320, 240).efflorescence((160, 120), 150)
    wall.surface = np.minimum(wall.surface[..., [1, 1, 1]], 200)
    save(tmp_path / "photos" / "images", "wall", wall)
    (tmp_path / "photos" / "masks" / "efflorescence").mkdir(parents=True)
    cv2.imwrite(tmp_path / "photos" / "masks" / "efflorescence" / "wall.png", wall.masks[Defect.EFFLORESCENCE])

    tables = reproduce("efflorescence", tmp_path / "photos", tmp_path)

    accuracy = {row["Light"]: float(row["Accuracy"]) for row in tables["light"]}
    assert accuracy["as taken"] > 0.95
    assert accuracy["uneven"] < accuracy["as taken"] - 0.1
    assert tables["indicators"][0]["rgb-svm, paper"] == "0.902"
    assert float(tables["area"][0]["Median of found over true"]) == pytest.approx(1, abs=0.1)
