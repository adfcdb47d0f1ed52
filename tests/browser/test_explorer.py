"""Each page, as a user goes through it."""

import re

from playwright.sync_api import expect

from tests.browser.viewing import changed, check_turning, drawn, turn

PROTEASE = "PQITLWQRPLVTIKIGGQLKEALLDTGADDTVLEEMSLPGRWKPKMIGGIGGFIKVRQYDQILIEICGHKAIGTVLVGPTPVNIIGRNLLTQIGCTLNF"


def search(page, text):
    page.get_by_role("search").locator("textarea").fill(text)
    page.keyboard.press("Enter")


def test_entry(page):
    page.goto("/")
    search(page, "3ENL")
    viewer = page.locator(".viewer")
    assembly = drawn(viewer)
    expect(viewer.locator(".legend")).to_contain_text("Enolase")
    page.locator("#interfaces-rows tbody tr").nth(1).locator(".reason").click()
    expect(page.locator("#caption")).to_contain_text("Crystal contact")
    changed(viewer, assembly)
    assert "show=3enl-i" in page.url
    with page.expect_download() as download:
        page.get_by_role("link", name="mmCIF").click()
    assert "_atom_site" in download.value.path().read_text()
    page.go_back()
    expect(page.locator("#caption h2")).to_have_text("3enl-1")
    drawn(viewer)


def test_capsid(page):
    page.goto("/entry/3nap")
    check_turning(page, page.locator(".viewer"))


def test_states(page):
    page.goto("/protein/3o21")
    page.locator("#states-rows tr", has_text="3o21-1").get_by_role("link").first.click()
    expect(page.locator(".viewer")).to_have_count(2)
    first, second = page.locator(".viewer").all()
    drawn(first)
    before = drawn(second)
    turn(page, first)
    changed(second, before)


def test_matrix_and_overlay(page):
    cluster_id = page.request.get("/entry/1hvr?download=assemblies.json").json()[0]["cluster_id"]
    page.goto(f"/search?q={cluster_id}")
    matrix = page.locator(".matrix image")
    matrix.click(position={"x": 5, "y": 0.9 * matrix.bounding_box()["height"]})
    expect(page.locator("h1")).to_contain_text("laid on")
    drawn(page.locator(".viewer"))
    ids = page.locator("h1").text_content().split(" laid on ")
    assert ids[0] != ids[1] and page.locator(".legend li").all_text_contents()[:2] == ids[::-1]


def test_sequence(page):
    page.goto("/upload")
    search(page, f">protease of HIV\n{PROTEASE[:60]}\n{PROTEASE[60:]}")
    expect(page.locator(".lead")).to_contain_text("protease is most likely A2")
    drawn(page.locator(".viewer"))
    other = page.locator(".track .choice:not([aria-current])").first
    name = other.text_content()
    other.click()
    expect(page.locator("#caption h2")).to_contain_text(name)
    drawn(page.locator(".viewer"))


def test_upload(page, sample_file):
    page.goto("/upload")
    page.locator("input[type=file]").set_input_files(sample_file("1hvr"))
    page.get_by_role("button", name="Judge it").click()
    expect(page.locator(".verdict h2")).to_contain_text("A2")
    assembly = drawn(page.locator(".viewer"))
    page.locator("#interfaces-rows .choice").first.click()
    expect(page.locator("#caption")).to_contain_text("Biological")
    changed(page.locator(".viewer"), assembly)


def test_database(page):
    page.goto("/")
    page.get_by_role("link", name="Database").click()
    before = page.locator(".figures").text_content()
    page.get_by_label("Organism").fill("rat")
    page.get_by_role("button", name="Count").click()
    page.wait_for_url(re.compile("organism=rat"))
    expect(page.locator(".figures")).not_to_have_text(before)
    page.get_by_role("link", name="at every threshold").click()
    expect(page.locator(".plot img")).to_have_js_property("complete", True)
    expect(page.locator(".plot img")).not_to_have_js_property("naturalWidth", 0)
