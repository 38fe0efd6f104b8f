import cv2
import numpy as np
import pytest
from wallscan.training.datasets.dataset import Sample, Truth
from wallscan.training.fitting.network import views
from wallscan.training.fitting.network.examples import example_of
from wallscan.training.fitting.network.states import State
from wallscan.vocabulary import TARGETS, Defect

from tests.walls import damaged_wall, encode


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.setattr(views, "add_synthetic", lambda rgb, *_: rgb)
    monkeypatch.setattr(views, "augment", lambda rgb, _: rgb)
    wall = damaged_wall(1200, 900)
    (path := tmp_path / "wall.png").write_bytes(encode(wall.rgb()))
    truths = {defect: Truth.of(wall.masks[defect] > 0) for defect in (Defect.CRACK, Defect.SPALL)}
    present = dict.fromkeys([*truths, Defect.EFFLORESCENCE], True)
    return example_of(Sample(path, "own", "", present, None, frozenset(truths), truths.copy))


def drawn(example, aim):
    return [views.draw_view(example, 224, aim, np.random.default_rng(seed)) for seed in range(12)]


def test_a_crop_lies_where_its_place_says_and_its_labels_on_the_crack(example):
    for view in drawn(example, Defect.CRACK):
        side, (x, y) = view.crop_place[0, 0] * 224, (view.crop_place[:, 2] - view.crop_place[0, 0] + 1) * 112
        under = cv2.getRectSubPix(view.scene_rgb, (round(side),) * 2, (x + side / 2 - 0.5, y + side / 2 - 0.5))
        assert cv2.absdiff(under, cv2.resize(view.crop_rgb, under.shape[:2], interpolation=cv2.INTER_AREA)).mean() < 2
        if (marked := view.crop_states[..., 0] == State.DEFECT).sum() > 50:
            assert view.crop_rgb[::2, ::2][marked].mean() < view.crop_rgb.mean() - 15


def test_a_label_with_no_outline_holds_only_for_a_view_of_the_whole_photo(example):
    def states(aim):
        return {int(view.scene_states[50, 50, TARGETS.index(Defect.EFFLORESCENCE)]) for view in drawn(example, aim)}

    assert states(Defect.EFFLORESCENCE) == {State.SOMEWHERE}
    assert states(Defect.SPALL) == {State.SOMEWHERE, State.UNKNOWN}


def test_a_damaged_photo_also_gives_views_that_are_free_of_its_spall(example):
    spalls = [view.scene_states[..., TARGETS.index(Defect.SPALL)] for view in drawn(example, None)]
    assert 4 <= sum((spall == State.SOUND).all() for spall in spalls) < 12
