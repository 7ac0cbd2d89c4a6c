"""The Atlas page in Chromium."""

from playwright.sync_api import expect

from tests.support.browser import settled, wait_for_charts


def test_a_click_on_a_dot_opens_its_card_and_the_table_has_the_matches(visit):
    page = visit("atlas?library=scipy")
    settled(page)
    wait_for_charts(page)
    dot = page.locator(".scatterlayer .trace .point").first
    box = dot.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    expect(page.locator(".hoverlayer")).to_contain_text("scipy:")
    name = page.locator(".hoverlayer tspan").first.text_content()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_url(f"**optimiser={name.replace(':', '%3A')}*")
    assert ["Card of", name] in settled(page)["controls"]

    with page.expect_download() as download:
        page.get_by_role("button", name="Download the table").click()
    lines = download.value.path().read_text(encoding="utf-8").splitlines()
    assert [line.partition(":")[0] for line in lines[1:]] == ["scipy"] * 3
