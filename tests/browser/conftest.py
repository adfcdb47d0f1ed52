"""`qsdb serve` on the sample, and the chromium on PATH. QSDB_SCREENSHOTS names a folder for each page's picture."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import serving

FLAGS = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    *("--no-first-run", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"),  # WebGL with no graphics card
]
SCREENSHOTS = os.environ.get("QSDB_SCREENSHOTS")
PATIENCE = 180_000  # ms; the first lookup may compile its kernels

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def address(sample_db):
    with serving(sample_db) as start:
        yield start


@pytest.fixture(scope="session")
def context(address):
    assert (chromium := shutil.which("chromium")), "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        scale = 1 if SCREENSHOTS else 0.5  # software draws a quarter of the pixels much sooner
        shared = browser.new_context(
            base_url=address, viewport={"width": 1280, "height": 800}, device_scale_factor=scale
        )
        shared.set_default_timeout(PATIENCE)
        yield shared
        browser.close()


@pytest.fixture
def page(context, address, request):
    """A tab that must end with no error, having asked no other host for anything, and must fit a phone."""
    tab, faults = context.new_page(), []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("request", lambda each: each.url.startswith((address, "blob:", "data:")) or faults.append(each.url))
    yield tab
    for name, width in (("laptop", 1280), ("phone", 375)):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        if SCREENSHOTS:
            tab.screenshot(path=Path(SCREENSHOTS, f"{request.node.name}-{name}.png"), full_page=True)
    tab.close()
    assert not faults
