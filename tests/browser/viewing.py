"""Looking at a 3D view, and turning it."""

import io
import re
import time

import numpy as np
from PIL import Image
from playwright.sync_api import expect


def pixels(viewer):
    return np.asarray(Image.open(io.BytesIO(viewer.locator("canvas").screenshot())).convert("RGB"), int)


def coloured(viewer):
    """Which of a viewer's pixels are neither white nor grey."""
    return np.ptp(pixels(viewer), axis=2) > 25


def until(viewer, is_right):
    """Its coloured pixels, once they are as they should be. A frame comes a little after its cause."""
    expect(viewer).to_have_attribute("data-state", re.compile("drawn|failed"))
    assert viewer.locator(".status").text_content() == ""
    deadline = time.monotonic() + 60
    while not is_right(mask := coloured(viewer)):
        assert time.monotonic() < deadline, f"{mask.mean():.1%} of the view is coloured"
    return mask


def drawn(viewer):
    """With all of the structure in its frame."""
    return until(viewer, lambda mask: mask.mean() > 0.02 and not (mask[[0, -1]].any() or mask[:, [0, -1]].any()))


def changed(viewer, before):
    return until(viewer, lambda mask: mask.mean() > 0.02 and (mask != before).mean() > 0.02)


def turn(page, viewer):
    viewer.locator("canvas").hover()
    box = viewer.locator("canvas").bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + 0.6 * box["height"], steps=2)
    page.mouse.up()


def check_turning(page, viewer):
    """For a round particle, whose outline stays as it is."""
    assert drawn(viewer).mean() > 0.2
    before = pixels(viewer)
    turn(page, viewer)
    page.mouse.move(0, 0)
    until(viewer, lambda _: (np.abs(pixels(viewer) - before).max(axis=2) > 30).mean() > 0.1)
