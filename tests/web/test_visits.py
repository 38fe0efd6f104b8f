"""Two visits on the page."""

import io

import numpy as np
from PIL import Image

from tests.walls import Wall, encode
from tests.web.site import DAMAGED
from tests.web.steps import button, download, on_screen, picture_box, upload


def test_a_slider_moves_between_two_visits_that_lie_on_each_other(visit, expect):
    """The earlier photo is darker, and shifted by 40 pixels. The crack runs through (192, 216) in the later one."""
    earlier = (0.8 * DAMAGED.rgb()[:, 40:]).astype(np.uint8)
    page = visit(upload("wall.jpg", DAMAGED.jpeg()))
    button(page, "Compare visits").click()
    page.set_input_files("[name=other][type=file]", upload("other.png", encode(Wall(600, 480, seed=5).rgb())))
    expect(page.locator("#visits-verdict")).to_contain_text("Cannot tell")
    expect(page.get_by_role("slider")).to_be_hidden()

    page.set_input_files("[name=other][type=file]", upload("earlier.png", encode(earlier)))
    expect(page.locator(".earlier img")).to_have_js_property("naturalWidth", 600)
    expect(page.locator("#changes li").first).to_contain_text("→")

    def lightness(x, y):
        left, top = on_screen(page, x, y)
        shot = page.screenshot(clip={"x": left - 1, "y": top - 1, "width": 2, "height": 2})
        return np.mean(Image.open(io.BytesIO(shot)).convert("L"))

    page.get_by_role("slider").press("Home")
    later_wall = lightness(300, 250)
    page.get_by_role("slider").press("End")
    assert lightness(300, 250) < 0.9 * later_wall and lightness(115, 384) < 70  # a bughole, where it is later

    fitted = picture_box(page)
    page.locator("#changes button").first.click()
    assert picture_box(page)["width"] > 2 * fitted["width"]
    assert download(page, "Comparison PDF").startswith(b"%PDF")
