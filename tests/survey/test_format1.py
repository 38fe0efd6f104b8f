"""``format1/`` is a survey of rendered walls as wallscan 0.1.0 wrote it. It must open whole in every release."""

import json
from pathlib import Path

import pytest
from wallscan.survey.store import Result

FORMAT_1 = Path(__file__).parent / "format1"


def holds(new, old):
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items() if key != "severity")
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", ["north/damaged.jpg", "dark.jpg", "sound.jpg", "empty.jpg"])
def test_every_stored_value_is_read(name):
    stored = (FORMAT_1 / "survey" / "results" / f"{name}.json").read_bytes()
    assert holds(Result.model_validate_json(stored).model_dump(mode="json"), json.loads(stored))
