import json

import pytest
from pydantic import ValidationError
from wallscan.overlay.drawing import draw_overlay
from wallscan.schema.answer import Classification, Inspection
from wallscan.schema.options import Options
from wallscan.wording import quantity, scale, summary

from tests.walls import damaged_wall

WALL = damaged_wall()


@pytest.fixture
def fields():
    return WALL.inspector().inspect(WALL.jpeg(), Options(mm_per_px=0.5)).model_dump(mode="json", exclude_none=True)


def test_an_answer_from_a_later_release_is_read_and_shown_whole(fields):
    fields["defects"]["damp"] = fields["defects"].pop("spall")
    fields["quality"] = {"usable": False, "problems": ["rain"]}
    fields["scale"]["source"] = "lidar"
    fields |= {"labels": ["damp"], "also_seen": {"graffiti": 0.9}, "weather": "wet"}
    answer = Inspection.model_validate_json(json.dumps(fields))
    (damp,) = answer.labels
    assert damp == "damp" and quantity(damp, answer.defects["damp"]) and "lidar" in scale(answer)
    assert summary(answer).endswith("1 finding of damp; also seen: graffiti (photo rain)")
    assert draw_overlay(WALL.rgb(), answer).shape == (480, 640, 3)
    assert Inspection.model_validate_json(answer.model_dump_json()) == answer
    assert Classification(**fields, label="map_crack", probabilities={"map_crack": 1}).label == "map_crack"


def test_a_word_must_still_be_text(fields):
    with pytest.raises(ValidationError):
        Inspection(**fields | {"labels": [["crack"]]})


def test_an_answer_stored_by_the_first_release_gets_its_numbers(fields):
    del fields["wallscan_version"], fields["status"]
    for found in fields["defects"].values():
        for region in found["regions"]:
            del region["number"], region["origin"]
    answer = Inspection(**fields)
    assert [region.number for _, region in answer.findings()] == ["C1", "S1", "B1", "B2", "B3", "E1"]
    assert (answer.wallscan_version, answer.status) == ("0.1.0", "defects")
