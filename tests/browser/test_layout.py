"""The picture is the page."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import settled, type_in, wait_for_charts, wait_for_transitions

LAB = "?problem=gear&budget=2000&runs=20&b.word-size=3"
SQUARE = "plot => plot._fullLayout.xaxis.c2p(1) - plot._fullLayout.xaxis.c2p(-1)"
FAINT = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true }), faint = [];
  const paint = (colour, alpha = 1) => {
    Object.assign(pen, { fillStyle: colour, globalAlpha: alpha }).fillRect(0, 0, 1, 1);
    const linear = (value) => value > 10 ? ((value / 255 + 0.055) / 1.055) ** 2.4 : value / 255 / 12.92;
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  for (const each of document.querySelectorAll(".stApp *")) {
    const words = [...each.childNodes].filter((node) => node.nodeType === 3).map((node) => node.data).join("");
    const idle = each.closest(":disabled, [disabled], [data-testid=stIconMaterial], style");
    if (!/[\\p{L}\\d]/u.test(words) || idle || !each.checkVisibility({ opacityProperty: true })) continue;
    const chain = [], own = getComputedStyle(each), width = (box) => box.getBoundingClientRect().width;
    for (let above = each; above; above = above.parentElement) chain.unshift(above);
    const under = chain.filter((box) => width(box) >= width(each));  // a slider's value stands beside its knob
    const behind = under.map((box) => paint(getComputedStyle(box).backgroundColor)).at(-1);
    const opacity = chain.reduce((all, box) => all * getComputedStyle(box).opacity, 1);
    const ink = paint(each instanceof SVGElement ? own.fill : own.color, opacity);
    if (Math.max(ink / behind, behind / ink) < 4.5) faint.push(words);
  }
  return faint;
}"""


def swarms(page):
    return page.locator(".chart", has_text="Particles on").locator(".plot")


@pytest.mark.parametrize("link", ["?preset=3-bits&runs=9", "?preset=reversal&runs=9&b.rng=q", "?problem=vessel&runs=9"])
def test_the_lab_fits_a_projector_and_grows_with_the_window(visit, link):
    page = visit(link)
    settled(page)
    wait_for_charts(page)
    assert swarms(page).evaluate(SQUARE) >= 240
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.wait_for_function(f"plot => ({SQUARE})(plot) > 480", arg=swarms(page).element_handle())


def test_every_frame_of_a_swarm_holds_real_positions(visit):
    link = "?problem=gear&budget=2000&runs=2&a.optimiser=random&a.word-size=2&b.word-size=2&b.optimiser=random"
    page = visit(link, moving=True)
    settled(page)
    places = page.evaluate(
        """async () => {
          const places = new Set(), pen = document.querySelectorAll(".chart canvas")[1].getContext("2d");
          pen.drawImage = (sprite, x, y) => places.add(`${Math.round(x)} ${Math.round(y)}`);
          while (places.size < 16) await new Promise((done) => setTimeout(done, 100));
          await new Promise((done) => setTimeout(done, 1500));
          return places.size;
        }"""
    )
    assert places == 16  # two bits give four values a coordinate


def test_long_names_of_swarms_do_not_collide_and_start_is_by_the_charts_on_a_phone(visit):
    page = visit(f"{LAB}&b.rng=q&b.swarm-size=100&b.w=0.5&b.confinement=none&a.optimiser=spso2007")
    for width in (1280, 400):
        page.set_viewport_size({"width": width, "height": 720})
        settled(page)
        wait_for_charts(page)
        left, right = (each.bounding_box() for each in swarms(page).locator(".annotation-text").all())
        assert left["x"] + left["width"] < right["x"] and right["x"] + right["width"] <= width
    page.locator(".chart", has_text="Mean against success").scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Stop")).to_be_in_viewport()
    page.get_by_role("button", name="Start").first.click(trial=True)  # nothing covers it
    bar = page.get_by_test_id("stHeader").bounding_box()
    buttons = page.locator(".st-key-buttons").bounding_box()
    menu_arrow = page.get_by_test_id("stExpandSidebarButton").bounding_box()
    assert buttons["y"] + buttons["height"] <= bar["height"]  # so they cover no chart
    assert buttons["x"] >= menu_arrow["x"] + menu_arrow["width"]


def test_a_refusal_at_the_foot_of_the_window_stays_in_view(visit):
    page = visit(LAB)
    page.set_viewport_size({"width": 400, "height": 720})
    settled(page)
    wait_for_charts(page)
    page.get_by_role("textbox", name="Runs", exact=True).evaluate("box => box.scrollIntoView({block: 'end'})")
    type_in(page, "Runs", "0")
    expect(page.locator(".refusal")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_a_contrast_of_four_and_a_half(visit, scheme):
    page = visit("_stcore/health")
    page.emulate_media(color_scheme=scheme)
    for link in (f"{LAB}&upto=9", "compare", "randomness?runs=5&budget=400", "bias?tab=step", "?lesson=1"):
        page.goto(f"{page.url[: page.url.index('/', 8)]}/{link}")
        settled(page)
        wait_for_charts(page)
        wait_for_transitions(page)
        assert page.evaluate(FAINT) == [], link
