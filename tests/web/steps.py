"""What an inspector does on the page, and sees there."""

import base64
import csv
import io

import numpy as np
from PIL import Image
from wallscan.vocabulary import Defect

DESK = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def upload(name, content, media_type="image/jpeg"):
    return {"name": name, "mimeType": media_type, "buffer": content}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def finding(page, number):
    return page.locator(f".finding[name={number}]")


def settle(page):
    """Wait until no photo is being worked on, and the one on show has its findings or its error."""
    page.wait_for_selector("#photos:has(li):not([aria-busy])")
    page.wait_for_selector("#details[aria-busy=false]")


def picture_box(page, pane="#first"):
    page.wait_for_selector(f"{pane} .viewer > img")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator(f"{pane} .viewer > img").bounding_box()


def on_screen(page, x, y):
    """Where a pixel of one of the test walls is. They are all 480 pixels high."""
    box = picture_box(page)
    return box["x"] + x * box["height"] / 480, box["y"] + y * box["height"] / 480


def tap(page, *points):
    for point in points:
        page.mouse.click(*on_screen(page, *point))


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=3)
    page.mouse.up()


def set_scale(page, distance):
    """400 pixels are that many millimetres."""
    button(page, "Set scale").click()
    tap(page, (50, 400), (450, 400))
    page.get_by_label("Distance, mm").fill(distance)
    button(page, "Apply scale").click()


def outlined(page, pane="#first"):
    picture_box(page, pane)
    png = base64.b64decode(page.locator(f"{pane} canvas").evaluate("canvas => canvas.toDataURL()").split(",")[1])
    pixels = np.array(Image.open(io.BytesIO(png)), int)
    opaque = pixels[pixels[..., 3] == 255, :3]
    return {defect for defect in Defect if (np.abs(opaque - defect.traits.colour).max(1) < 4).sum() > 10}


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return started.value.path().read_bytes()


def csv_rows(page):
    return list(csv.DictReader(io.StringIO(download(page, "CSV").decode("utf-8-sig"))))
