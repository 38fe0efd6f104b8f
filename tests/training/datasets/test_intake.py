import pickle

import numpy as np
import pytest
from wallscan.detectors.methods import method_to_train
from wallscan.errors import BadDatasetError, BadOptionError
from wallscan.training.datasets.intake import load_dataset
from wallscan.vocabulary import Condition, Defect, Label

from tests.training.exports import MASK, class_folders, coco, labelme, photo, png, shape, wall, write


def names(samples):
    return sorted(sample.path.name for sample in samples)


def test_a_class_folder_says_nothing_of_other_defects(tmp_path):
    dataset = load_dataset(class_folders(tmp_path, Vertical_Cracks=1, spalling=1, good=1))
    assert {sample.label: sample.present for sample in dataset.train} == {
        Label.LONGITUDINAL_CRACK: {Defect.CRACK: True},
        Label.SPALL: {Defect.SPALL: True},
        Label.INTACT: {Defect.CRACK: False, Defect.SPALL: False},
    }


def test_one_attempt_names_the_damaged_photo_the_unknown_label_and_the_rare_class(tmp_path, capsys):
    write(class_folders(tmp_path, bughole=3, intact=8, dirt=2), {"intact/cut.jpg": photo(99)[:2000]})
    with pytest.raises(BadDatasetError, match=r"'dirt' in 2 photos.*\nToo few photos with bughole: 2 to train on"):
        load_dataset(tmp_path, method=method_to_train("gabor-ensemble"))
    assert "Left out intact/cut.jpg: The JPEG file is cut off" in capsys.readouterr().err


def test_the_network_goes_on_when_only_one_of_its_classes_is_rare(tmp_path, capsys):
    assert load_dataset(class_folders(tmp_path, crack=8, spall=2, intact=8), method=method_to_train("wallnet")).val
    assert "expect no gain on spall" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("counts", "cause"),
    [({"crack": 8, "intact": 8}, "with efflorescence: 0"), ({"efflorescence": 8}, "without efflor")],
)
def test_a_method_needs_photos_with_and_without_its_defect(tmp_path, counts, cause):
    with pytest.raises(BadDatasetError, match=cause):
        load_dataset(class_folders(tmp_path, **counts), method=method_to_train("rgb-svm"))


def test_labels_for_a_picture_of_other_proportions_are_not_used(tmp_path, capsys):
    files = {"a.json": labelme(shape()), "a.jpg": photo(), "c.json": coco("b.jpg", size=(160, 240)), "b.jpg": photo(1)}
    assert names(load_dataset(write(tmp_path, files)).train) == ["a.jpg"]
    assert "b.jpg: It is 240 x 160, but its labels are for 160 x 240" in capsys.readouterr().err


def test_the_split_is_seeded_takes_a_fifth_of_each_class_and_keeps_copies_together(tmp_path):
    class_folders(tmp_path, crack=10, intact=20)
    write(tmp_path, {f"crack/{seed}.png": png(wall(seed)[10:, ::-1].copy()) for seed in range(10)})
    splits = [load_dataset(tmp_path, seed=seed) for seed in (0, 0, 1)]
    assert names(splits[0].val) == names(splits[1].val) != names(splits[2].val)
    for dataset in splits:
        assert sorted(sample.present[Defect.CRACK] for sample in dataset.val) == [False] * 4 + [True] * 4
        assert {each.path.stem for each in dataset.train}.isdisjoint(each.path.stem for each in dataset.val)


def test_an_exports_own_sides_are_kept_but_for_twins_of_training_photos(tmp_path):
    files = {
        "train/crack/a.rf.1.jpg": photo(0),
        "valid/crack/copy.jpg": photo(0),
        "valid/crack/a.rf.2.jpg": photo(1),
        "valid/crack/b.jpg": photo(2),
        "test/intact/c.jpg": photo(3),
    }
    dataset = load_dataset(write(tmp_path, files))
    assert names(dataset.train) == ["a.rf.1.jpg", "a.rf.2.jpg", "copy.jpg"]
    assert (names(dataset.val), names(dataset.test)) == (["b.jpg"], ["c.jpg"])


def test_samples_can_be_sent_to_another_process(tmp_path):
    (sample,) = load_dataset(write(tmp_path, {"a.json": labelme(shape()), "a.jpg": photo()})).train
    assert pickle.loads(pickle.dumps(sample)).truths()[Defect.SPALL].mask.any()


def test_an_index_gives_sources_that_can_be_left_out_and_its_missing_photos_are_named(tmp_path, capsys):
    places = [(side, source) for side in ("train", "val") for source in ("north", "south")]
    rows = [f"{at}.jpg,,{side},{source},g{at},1,,,,,," for at, (side, source) in enumerate(places)]
    header = "Image,mask,split,source,group,crack,spall,bughole,efflorescence,masked,label,tags"
    write(tmp_path, {"index.csv": "\r\n".join(["\ufeff" + header, *rows, "gone.jpg,,val,south,g,1.0", ",,,"])})
    write(tmp_path, {f"{at}.jpg": photo(at) for at in range(4)})
    dataset = load_dataset(tmp_path, leave_out=["north"])
    assert (names(dataset.train), names(dataset.val)) == (["1.jpg"], ["3.jpg"])
    assert "gone.jpg: [Errno 2]" in capsys.readouterr().err
    with pytest.raises(BadOptionError, match="The sources are north, south"):
        load_dataset(tmp_path, leave_out=["west"])


@pytest.mark.parametrize("separator", ";\t")
def test_an_index_from_a_spreadsheet_reads_like_the_clean_one(tmp_path, separator):
    rows = [("IMAGE", "Split", "source", "group", "crack", "label"), ("a.jpg", "VAL", "x", "g", "TRUE", "Spall")]
    write(tmp_path, {"index.csv": "\n".join(map(separator.join, rows)), "a.jpg": photo()})
    (sample,) = load_dataset(tmp_path).val
    assert (sample.present, sample.label) == ({Defect.CRACK: True}, Label.SPALL)


def test_an_index_gives_conditions_outlines_and_boxes(tmp_path):
    corner = np.zeros_like(MASK)
    corner[100:, 150:] = 1
    files = {
        "index.csv": "image,mask,split,source,group,masked,spall,rust,rebar,peeling\n"
        "a.jpg,a.png,val,bridges,a,spall,1,1,,0\nb.jpg,,val,bridges,b,,,0,,\nc.jpg,,val,bars,c,,,,1,",
        "a.png": png(MASK * 2 + corner * 32),
        "outlines/rust/bridges/a.png": png(MASK * 255 + corner * 128),
        "outlines/rust/bridges/b.png": png(corner * 128),
        "outlines/rebar/bars/c.png": png(corner * 128),
    }
    a, b, c = load_dataset(write(tmp_path, files | {f"{name}.jpg": photo() for name in "abc"})).val
    assert a.present == {Defect.SPALL: True, Defect.RUST: True, Condition.PEELING: False}
    assert (a.masked, b.masked, c.masked) == ({Defect.SPALL, Defect.RUST}, {Defect.RUST}, set())
    for truth in a.truths().values():
        assert (truth.mask == MASK).all() and (truth.known != corner).all() and not truth.boxed.any()
    assert not b.truths()[Defect.RUST].boxed.any()
    assert (c.truths()[Defect.REBAR].boxed == corner).all() and not c.outlines()


def test_class_folders_give_conditions(tmp_path):
    dataset = load_dataset(class_folders(tmp_path, algae=1, good=1))
    assert [sample.present for sample in dataset.train] == [{Condition.GROWTH: True}, {Condition.GROWTH: False}]
