"""The same photos and reviews give one ``quantities.csv``, whichever way they take."""

import base64
import json

import pytest
from wallscan import Client, Options, Review
from wallscan.api.app import create_app
from wallscan.api.page.review_server import create_review_app
from wallscan.settings import Settings
from wallscan.survey.store import Survey

from tests import stand_ins
from tests.reports import rows_of
from tests.servers import in_thread
from tests.surveys import save, survey
from tests.walls import Wall
from tests.web.steps import download, settle

WALL = Wall(900, 480).crack([(30, 100), (450, 190), (870, 120)], 4, darkness=0.95)
RGB = WALL.crack([(340, 300), (360, 440)], 3, darkness=0.95).crack([(560, 300), (590, 440)], 5, darkness=0.95).rgb()
VIEWS = [stand_ins.encode(RGB[:, left : left + 500]) for left in (0, 200, 400)]
PHOTOS = {"north/1.png": VIEWS[0], "north/2.png": VIEWS[1], "north/3.png": VIEWS[2], "north/again.png": VIEWS[1]}
PHOTOS["pier/1.png"] = VIEWS[2]
OPTIONS = {"north/1.png": {"mm_per_px": 0.5}, "pier/1.png": {"mm_per_px": 0.25}}
REVIEWS = {
    "north/2.png": {
        "steps": [
            {"action": "reject", "defect": "crack", "place": [[150, 370]]},
            {"action": "draw", "defect": "spall", "points": [[60, 300], [110, 300], [110, 350], [60, 350]]},
        ]
    },
    "north/3.png": {
        "steps": [{"action": "gauge", "defect": "crack", "place": [[175, 370]], "width_mm": 6}],
        "checked": True,
    },
}


@pytest.fixture
def url(plain_model, tmp_path):
    with in_thread(create_app(Settings(surveys_dir=tmp_path / "surveys"))) as url:
        yield url


def by_command_line(folder, reviews):
    scales = "".join(f"{name},{options['mm_per_px']}\n" for name, options in OPTIONS.items())
    save(folder / "photos", PHOTOS | {"photos.csv": f"file,mm_per_px\n{scales}".encode()})
    save(folder / "out/reviews", {f"{name}.json": json.dumps(review).encode() for name, review in reviews.items()})
    survey(folder / "photos", folder / "out")
    return (folder / "out/quantities.csv").read_bytes()


def posted(client, call, files, **fields):
    parts = [("file", (name, PHOTOS[name])) for name in files] + [
        (name, json.dumps(each)) for name, each in fields.items()
    ]
    return client._http.post(call, params={"format": "quantities"}, files=parts).raise_for_status().content


@pytest.mark.parametrize("reviews", [{}, REVIEWS], ids=["automatic", "reviewed"])
def test_over_http(url, tmp_path, reviews):
    wanted = by_command_line(tmp_path, reviews)
    north = [(row["defect"], row["band"], row["count"]) for row in rows_of(wanted) if row["element"] == "north"]
    reviewed = [("crack", "1 to 5 mm", "1"), ("crack", "5 to 15 mm", "1"), ("spall", "all", "1")]
    assert north == (reviewed if reviews else [("crack", "1 to 5 mm", "3")])
    with Client(url, trust_env=False) as client:
        client.put_survey("site")
        for name in reversed(PHOTOS):
            client.put_photo("site", name, PHOTOS[name], Options(**OPTIONS.get(name, {})))
        for name, review in reviews.items():
            client.put_review("site", name, Review.model_validate(review))
        assert client.report("site", "quantities") == wanted

        results = [json.loads(Survey(tmp_path / "out").result_path(name).read_bytes()) for name in PHOTOS]
        results = [result | {"review": reviews.get(result["file"])} for result in results]
        assert posted(client, "v1/report/stored", ["north/2.png"] if reviews else [], results=results) == wanted
        assert (
            posted(client, "v1/report/stored", PHOTOS, results=[each | {"thumbnail_jpeg": None} for each in results])
            == wanted
        )
        if not reviews:
            assert (
                posted(client, "v1/report", PHOTOS, photo_options=[OPTIONS.get(name, {}) for name in PHOTOS]) == wanted
            )


def test_on_the_page(url, tmp_path, visit, expect):
    wanted = by_command_line(tmp_path, REVIEWS)
    with in_thread(create_review_app(tmp_path / "out", Settings())) as review_url:
        page = visit(url=f"{review_url}/")
        assert download(page, "Quantities") == wanted

    # A saved inspection with no answers yet: the page inspects each photo, and applies its review.
    lines = [{"format": "wallscan-inspection", "format_version": 1}]
    for name, content in PHOTOS.items():
        marks = {"review": REVIEWS.get(name), "page": {"scale": OPTIONS.get(name)}}
        element, file = name.split("/")
        lines.append({"file": file, "element": element, "photo_base64": base64.b64encode(content).decode(), **marks})
    (tmp_path / "site.wallscan").write_text("\n".join(map(json.dumps, lines)))
    page = visit(url=f"{url}/")
    page.set_input_files("#files", tmp_path / "site.wallscan")
    settle(page)
    assert download(page, "Quantities") == wanted
