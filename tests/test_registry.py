import shutil

import pytest
from wallscan.errors import BadModelError, BadOptionError, UnknownModelError
from wallscan.registry import SHIPPED_MODELS, Model, Registry, load_model, model_folders
from wallscan.schema.manifest import write_model
from wallscan.vocabulary import Task

from tests.stand_ins import DarkIsCracked, manifest


def model(*arguments):
    return Model(manifest(*arguments), DarkIsCracked())


def test_a_name_means_its_newest_version():
    registry = Registry([model("a", "1.10.0"), model("a", "1.9.0")])
    assert [registry.find(name).manifest.version for name in ("a", "a:1.9.0")] == ["1.10.0", "1.9.0"]
    with pytest.raises(UnknownModelError, match=r"a:1\.9\.0, a:1\.10\.0"):
        registry.find("a:2.0.0")


def test_a_setting_overrides_the_preferred_default_but_only_with_a_model_for_the_task():
    models = [model("a", "1.0.0", [Task.BUGHOLE]), model("wallnet")]
    assert Registry(models).choose(Task.BUGHOLE).manifest.name == "wallnet"
    assert Registry(models, {Task.BUGHOLE: "a"}).choose(Task.BUGHOLE).manifest.name == "a"
    with pytest.raises(BadOptionError, match="not for efflorescence"):
        Registry(models, {Task.EFFLORESCENCE: "a"})


def test_one_version_in_two_folders_stops_the_start():
    with pytest.raises(BadModelError, match=r"a:1\.0\.0"):
        Registry([model("a"), model("a")])


def test_a_model_that_fails_its_check_is_named(tmp_path):
    with pytest.raises(BadModelError, match=r"plain.1\.0\.0 does not run"):
        load_model(write_model(tmp_path, manifest(), {}, ""))
    shipped = model_folders([SHIPPED_MODELS])[0]
    copy = shutil.copytree(shipped, tmp_path / shipped.parent.name / shipped.name)
    weights = copy / next(iter(load_model(copy).manifest.files))
    weights.write_bytes(weights.read_bytes()[:-1])
    with pytest.raises(BadModelError, match=f"{weights.name} does not match its checksum"):
        load_model(copy)
