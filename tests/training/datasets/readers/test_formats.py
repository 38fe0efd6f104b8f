import base64
import json

import cv2
import numpy as np
import pytest
from pycocotools import mask as coco_mask
from wallscan.errors import BadDatasetError
from wallscan.measure.masks import encode_rle
from wallscan.report.formats import start_report
from wallscan.training.datasets.intake import load_dataset
from wallscan.vocabulary import TASK_DEFECTS, Defect

from tests.training.exports import HEIGHT, MASK, OUTLINE, WIDTH, YOLO, coco, labelme, photo, png, shape, write
from tests.walls import damaged_wall

A, TURNED = photo(), photo(turned=True)
RUNS = np.diff([0, *np.flatnonzero(np.diff(MASK.T.ravel())) + 1, MASK.size]).tolist()
ON_ITS_SIDE = [[value for x, y in OUTLINE for value in (y, WIDTH - x)]]
STRETCHED = [[value for x, y in OUTLINE for value in (x * HEIGHT / WIDTH, y * WIDTH / HEIGHT)]]
COLOURED = np.uint8([[0, 128, 0], [250, 50, 83]])[MASK]
PATCH = base64.b64encode(png(MASK[20:71, 30:111])).decode()


def with_box(content, bbox, **more):
    content["annotations"].append({"image_id": 0, "category_id": 1, "segmentation": [], "bbox": bbox, **more})
    return content


ONE_SPALL = {
    "CVAT COCO polygons": {"annotations/instances_default.json": coco(), "images/default/a.jpg": A},
    "CVAT COCO brush": {"c.json": coco(segmentation={"size": MASK.shape, "counts": RUNS}), "images/a.jpg": A},
    "compressed RLE": {"c.json": coco(segmentation=encode_rle(MASK * 255).model_dump()), "a.jpg": A},
    "Roboflow COCO": {"train/_annotations.coco.json": coco(name="Spalling"), "train/a.jpg": A},
    "Label Studio on Windows": {"result.json": coco("..\\..\\media\\upload\\4\\a b.jpg"), "images/a%20b.jpg": A},
    "Label Studio, turned photo": {
        "result.json": coco("images/a.jpg", STRETCHED, (HEIGHT, WIDTH), info={"contributor": "Label Studio"}),
        "images/a.jpg": TURNED,
    },
    "COCO of a turned photo": {"c.json": coco(), "a.jpg": TURNED},
    "COCO that ignores EXIF": {"c.json": coco("a.jpg", ON_ITS_SIDE, (HEIGHT, WIDTH)), "a.jpg": TURNED},
    "COCO of a larger original": {
        "c.json": coco("a.jpg", [(np.ravel(OUTLINE) * 3).tolist()], (3 * WIDTH, 3 * HEIGHT)),
        "a.JPG": A,
    },
    "COCO in UTF-16": {"c.json": json.dumps(coco()).encode("utf-16"), "a.jpg": A},
    "LabelMe": {"a.json": labelme(shape()), "a.jpg": TURNED, "._a.jpg": b"\0", "notes.json": {"by": "me"}},
    "LabelMe, photo inside": {"a.json": labelme(shape()) | {"imageData": base64.b64encode(TURNED).decode()}},
    "LabelMe, own folder": {"ann/a.json": labelme(shape("SPALLS"), path="..\\img\\a.jpg"), "img/a.jpg": A},
    "LabelMe, renamed": {"b.json": labelme(shape()), "b.jpg": A},
    "LabelMe mask": {"a.json": labelme(shape("spall", [(30, 20), (110, 70)], "mask", mask=PATCH)), "a.jpg": A},
    "Roboflow YOLO": {
        "data.yaml": "train: ../train/images\nnc: 2\nnames: ['crack', 'spall']",
        "README.roboflow.txt": "Exported.",
        "train/images/a_jpg.rf.1f.jpg": TURNED,
        "train/labels/a_jpg.rf.1f.txt": f"1 {YOLO}",
    },
    "CVAT YOLO": {
        "data.yaml": "names:\n  0: spall\ntrain: train.txt",
        "train.txt": "images/train/a.jpg",
        "images/train/a.jpg": A,
        "labels/train/a.txt": f"\ufeff0 {YOLO}\r\n\r\n",
    },
    "Label Studio YOLO": {"classes.txt": "spall\n", "images/a.jpg": A, "labels/a.txt": f"0 {YOLO}"},
    "Label Studio YOLO, own numbers": {
        "classes.txt": "spall\ncrack",
        "notes.json": {"categories": [{"id": "1", "name": "spall"}, {"id": "2", "name": "crack"}]},
        "images/a.jpg": A,
        "labels/a.txt": f"1 {YOLO}",
    },
    "YOLO with a confidence": {"classes.txt": "spall", "a.jpg": A, "a.txt": f"0 {YOLO} 0.87"},
    "Label Studio, imported and exported": {"result.json": with_box(coco(), (30, 20, 80, 50)), "a.jpg": A},
    "palette with white first": {"images/a.jpg": A, "masks/spall/a.png": png(1 - MASK, [255, 255, 255, 0, 0, 0])},
    "0/255 masks": {"images/a.jpg": TURNED, "masks/spall/a.png": png(MASK * 255)},
    "0/1 masks": {"spall/images/a.jpg": A, "spall/masks/a.png": png(MASK)},
    "1-bit masks": {"images/a.jpg": A, "spall_masks/a.jpg.png": png(MASK > 0)},
    "soft masks": {"images/a.jpg": A, "masks/spall/a.png": png(cv2.blur(MASK * 255, (7, 7)))},
    "masks that ignore EXIF": {"spall/a.jpg": TURNED, "spall/a_mask.png": png(np.rot90(MASK * 255).copy())},
    "Roboflow masks": {
        "train/_classes.csv": "Pixel Value, Class\n0, background\n1, crack\n2, spall",
        "train/a.rf.1f.jpg": A,
        "train/a.rf.1f_mask.png": png(MASK * 2),
    },
    "CVAT masks": {
        "labelmap.txt": "# label:color_rgb:parts:actions\nbackground:0,128,0::\nspall:250,50,83::",
        "ImageSets/Segmentation/default.txt": "a",
        "JPEGImages/a.jpg": A,
        "SegmentationClass/a.png": png(COLOURED),
        "SegmentationObject/a.png": png(MASK),
    },
    "LabelMe palette masks": {
        "class_names.txt": "_background_\nspall",
        "JPEGImages/a.jpg": A,
        "SegmentationClass/a.png": png(MASK, [0, 0, 0, 128, 0, 0]),
        "SegmentationClassVisualization/a.jpg": A,
    },
}


def samples(root, files, **aliases):
    dataset = load_dataset(write(root, files), aliases)
    return {each.path.relative_to(root).as_posix(): each for each in dataset.train + dataset.val + dataset.test}


def iou(mask):
    return (mask & (MASK > 0)).sum() / (mask | (MASK > 0)).sum()


@pytest.mark.parametrize("tool", ONE_SPALL)
def test_every_tool_gives_the_same_mask_on_the_upright_photo(tmp_path, tool):
    (sample,) = samples(tmp_path, ONE_SPALL[tool]).values()
    truth = sample.truths()[Defect.SPALL]
    assert [defect for defect, present in sample.present.items() if present] == [Defect.SPALL]
    assert truth.mask.shape == sample.rgb().shape[:2]
    assert iou(truth.mask) > 0.96
    assert truth.known.all()


def test_wallscans_own_coco_export_goes_back_into_training(tmp_path):
    wall, report = damaged_wall(), start_report("coco")
    cv2.circle(wall.masks[Defect.SPALL], (480, 120), 20, 0, -1)
    report.add("east/a.jpg", wall.inspector().inspect(wall.jpeg()))
    truths = samples(tmp_path, {"findings.json": report.finish(), "east/a.jpg": wall.jpeg()})["east/a.jpg"].truths()
    for defect in TASK_DEFECTS:
        drawn = wall.masks[defect]
        assert (truths[defect].mask & (drawn > 0)).sum() / (truths[defect].mask | (drawn > 0)).sum() > 0.8
    assert not truths[Defect.SPALL].mask[120, 480]


def test_a_defect_that_nobody_looked_for_is_unknown_not_absent(tmp_path):
    read = samples(tmp_path, {"a.json": labelme(shape()), "a.jpg": A, "b.json": labelme(), "b.jpg": photo(1)})
    assert read["b.jpg"].present == {Defect.SPALL: False}


def test_a_box_says_that_the_defect_is_there_but_not_at_which_pixels(tmp_path):
    box = shape("spall", [(200, 150), (150, 100)], "rectangle")
    read = samples(tmp_path, {"a.json": labelme(shape(), box), "a.jpg": A, "b.json": labelme(box), "b.jpg": photo(1)})
    truth = read["a.jpg"].truths()[Defect.SPALL]
    assert iou(truth.mask) > 0.96
    assert not truth.known[105:145, 155:195].any()
    assert truth.known[:95].all()
    assert truth.boxed.sum() == read["b.jpg"].truths()[Defect.SPALL].boxed.sum() == 50 * 50
    assert (read["b.jpg"].present, read["b.jpg"].masked) == ({Defect.SPALL: True}, set())


@pytest.mark.parametrize(
    "files",
    [
        {"c.json": with_box(coco(), (130, 110, 60, 20), attributes={"rotation": 90}), "a.jpg": A},
        {
            "c.json": with_box(coco("a.jpg", STRETCHED, (HEIGHT, WIDTH), info="Label Studio"), (150, 90, 20, 60)),
            "a.jpg": TURNED,
        },
        {
            "classes.txt": "spall",
            "a.txt": "0 "
            + " ".join(f"{x / WIDTH} {y / HEIGHT}" for x, y in [(150, 90), (170, 90), (170, 150), (150, 150)]),
            "a.jpg": A,
        },
    ],
    ids=["CVAT, rotated", "Label Studio, turned photo", "YOLO, oriented"],
)
def test_a_box_lands_where_its_tool_shows_it(tmp_path, files):
    boxed = samples(tmp_path, files)["a.jpg"].truths()[Defect.SPALL].boxed
    assert boxed[90:150, 150:170].all() and boxed.sum() == 20 * 60


@pytest.mark.parametrize("ring", [[100, 20, 103, 20, 103, 120, 100, 120], [30.3, 20.8, 260, 40.5, 90.1, 170]])
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_polygon_covers_what_pycocotools_paints(tmp_path, ring):
    truth = samples(tmp_path, {"c.json": coco(segmentation=[ring]), "a.jpg": A})["a.jpg"].truths()[Defect.SPALL]
    assert (truth.mask == coco_mask.decode(coco_mask.frPyObjects([ring], HEIGHT, WIDTH))[..., 0]).all()


def test_a_class_with_no_shape_at_all_is_unknown_and_the_run_says_so(tmp_path, capsys):
    content = coco()
    content["categories"].append({"id": 2, "name": "Crack"})
    assert samples(tmp_path, {"c.json": content, "a.jpg": A})["a.jpg"].present == {Defect.SPALL: True}
    assert "No photo has a shape of 'Crack'" in capsys.readouterr().err


def test_wallscans_own_export_teaches_no_absence_that_it_could_not_see(tmp_path):
    poor, fair = coco(), coco("b.jpg")
    poor["images"][0] |= {"quality_usable": False, "defects_sought": ["crack", "spall"]}
    fair["images"][0] |= {"defects_sought": ["crack", "spall"], "excluded": [[(0, 0), (20, 0), (0, 20)]]}
    read = samples(tmp_path, {"a.json": poor, "a.jpg": A, "b.json": fair, "b.jpg": photo(1)})
    assert read["a.jpg"].present == {Defect.SPALL: True}
    assert read["b.jpg"].present == {Defect.CRACK: False, Defect.SPALL: True}
    assert not read["b.jpg"].truths()[Defect.CRACK].known[5, 5]
    assert samples(tmp_path, {}, spall="ignore")["b.jpg"].present == {Defect.CRACK: False}


def test_255_among_class_numbers_is_unknown(tmp_path):
    numbers = MASK.copy()
    numbers[100:] = 255
    read = samples(tmp_path, ONE_SPALL["LabelMe palette masks"] | {"SegmentationClass/a.png": png(numbers)})
    truth = read["JPEGImages/a.jpg"].truths()[Defect.SPALL]
    assert (truth.mask == MASK).all() and (truth.known == (numbers < 255)).all()


def test_lists_of_photos_give_the_sides(tmp_path):
    files = {
        "data.yaml": "names: [spall]\nval: held.txt",
        "train.txt": "./images/0.jpg",
        "held.txt": "images\\1.jpg",
        "test.txt": "2",
    }
    files |= {f"images/{at}.jpg": photo(at) for at in range(3)} | {f"labels/{at}.txt": f"0 {YOLO}" for at in range(3)}
    dataset = load_dataset(write(tmp_path, files))
    assert [[each.path.stem for each in side] for side in (dataset.train, dataset.val, dataset.test)] == [
        ["0"],
        ["1"],
        ["2"],
    ]


def test_labelme_lines_circles_and_holes_are_drawn(tmp_path):
    shapes = [
        shape("crack", [(10, 100), (200, 100)], "linestrip"),
        shape("bug hole", [(200, 40), (210, 40)], "circle"),
        shape(),
        shape("_background_", [(60, 35), (80, 50)], "rectangle"),
    ]
    truths = samples(tmp_path, {"a.json": labelme(*shapes), "a.jpg": A})["a.jpg"].truths()
    assert truths[Defect.CRACK].mask[100, 10:200].all()
    assert truths[Defect.BUGHOLE].mask.sum() == pytest.approx(np.pi * 10**2, rel=0.15)
    assert truths[Defect.SPALL].mask[30, 70]
    assert not truths[Defect.SPALL].mask[42, 70]


def test_photos_of_one_name_get_the_labels_of_their_own_side(tmp_path):
    files = {
        "annotations/instances_Train.json": coco(),
        "annotations/instances_Validation.json": coco(name="crack"),
        "images/Train/a.jpg": A,
        "images/Validation/a.jpg": photo(1),
    }
    dataset = load_dataset(write(tmp_path, files))
    assert [each.present for each in dataset.train] == [{Defect.CRACK: False, Defect.SPALL: True}]
    assert [each.present for each in dataset.val] == [{Defect.CRACK: True, Defect.SPALL: False}]


def test_a_yolo_photo_without_labels_is_sound_but_a_labelme_one_is_left_out(tmp_path, capsys):
    yolo = samples(tmp_path / "yolo", ONE_SPALL["Label Studio YOLO"] | {"images/b.jpg": photo(1)})
    assert yolo["images/b.jpg"].present == {Defect.SPALL: False}
    drawn = samples(tmp_path / "labelme", ONE_SPALL["LabelMe"] | {"b.jpg": photo(1), "sound/c.jpg": photo(2)})
    assert set(drawn) == {"a.jpg", "sound/c.jpg"}
    assert "no labels: b.jpg" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("masks", "name"),
    [((MASK, MASK * 255), "mask"), ((MASK * 2, MASK * 3), "2"), ((COLOURED * MASK[..., None], MASK), "#fa3253")],
)
def test_mask_values_that_nothing_names_wait_for_the_owners_word(tmp_path, masks, name):
    files = {"images/a.jpg": A, "images/b.jpg": photo(1), "masks/a.png": png(masks[0]), "masks/b.png": png(masks[1])}
    with pytest.raises(BadDatasetError, match=f"Unknown labels: '{name}'"):
        samples(tmp_path, files)
    read = samples(tmp_path, files, **{name: "spall", "1": "ignore", "3": "ignore"})
    assert iou(read["images/a.jpg"].truths()[Defect.SPALL].mask) == 1


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"c.json": '{"images": ['}, "c.json is not valid JSON"),
        ({"c.json": coco(segmentation={"size": MASK.shape, "counts": [5, 5]})}, "annotations.0: its run lengths"),
        ({"c.json": coco(segmentation=[[1, 2, 3]])}, "an x without a y"),
        ({"c.json": coco() | {"categories": []}}, "category_id is not listed"),
        ({"a.json": labelme(shape(points=[("1,5", 2)]))}, r"a.json, shapes.0.points.0.0 \('1,5'\)"),
        ({"a.txt": "\n0 0,1 0,2 0,3 0,4"}, "a.txt, line 2: .*'0,1'"),
        ({"a.txt": "0 30 20 110 25 100 70"}, "from 0 to 1"),
        ({"masks/a.png": b"\x89PNG"}, "masks/a.png cannot be read"),
        ({"masks/a.png": png(MASK), "a.png": png(COLOURED)}, "could belong to a.jpg or a.png"),
        ({"masks/a.png": png(255 - MASK * 255)}, "Invert them"),
        ({"index.csv": "image,mask,split,source,group\na.jpg,a.png,val,x,g"}, "no column `masked`"),
        ({"a.xml": "<annotation/>"}, "no labels that wallscan reads"),
        ({"index.csv": "image;split\na.jpg;train"}, "expected a header with the columns image, split, source"),
    ],
)
def test_a_bad_label_file_is_named_with_the_cause(tmp_path, files, cause):
    with pytest.raises(BadDatasetError, match=cause):
        samples(tmp_path, {"a.jpg": A} | files)
