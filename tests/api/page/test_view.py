from fastapi.testclient import TestClient
from wallscan import Options, Review, apply_review
from wallscan.api.page.view import view_of
from wallscan.vocabulary import Defect

from tests.walls import damaged_wall
from tests.web import site

WALL = damaged_wall()
WALL.masks[Defect.REBAR][100:110, 450:510] = 255
PHOTO = WALL.jpeg()
ANSWER = WALL.inspector().inspect(PHOTO, Options(mm_per_px=0.1))


def test_exposed_rebar_leads_a_hairline_and_has_no_size():
    first = view_of(ANSWER).findings[0]
    assert (first.number, first.headline) == ("X1", "located, not measured")


def test_what_a_person_did_is_marked_and_a_drawn_finding_has_no_probability():
    steps = [
        {"action": "draw", "defect": "rust", "points": [[10, 400], [60, 400], [60, 450]]},
        {"action": "note", "defect": "rust", "place": [[50, 410]], "text": "From the bracket"},
        {"action": "reject", "defect": "spall", "place": [[5, 5]]},
    ]
    view = view_of(apply_review(ANSWER, Review(steps=steps), photo=PHOTO))
    rust = next(finding for finding in view.findings if finding.defect == "rust")
    assert (rust.marks, rust.probability, view.unmatched) == ("Entered by hand. From the bracket", "", [2])


def test_the_pages_calls_need_the_key_and_refuse_what_is_no_answer():
    with TestClient(site.service()) as api:
        answer = {"answer": ANSWER.model_dump_json()}
        assert api.post("/page/view", files=answer).status_code == 401
        api.headers["X-API-Key"] = site.KEY
        assert api.post("/page/view", files=answer).json()["findings"]
        assert api.post("/page/view", files={"answer": "{}"}).status_code == 422
