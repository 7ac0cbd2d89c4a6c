"""Drive the dashboard in Chromium."""

import re
import time

READ = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const chosen = "[data-tag], [aria-checked=true], [data-testid=stSliderThumbValue]";
  const value = (control) =>
    [...control.querySelectorAll(chosen)].map((each) => each.innerText).join() || control.querySelector("input")?.value;
  const pressable = (label) => all("button:enabled").some((button) => button.innerText.endsWith(label));
  return {
    busy: !document.querySelector("[data-test-script-state=notRunning] h1")
      || all("[data-testid=stSkeleton]").length > 0 // a control whose code is still loading
      || pressable("Stop") && !pressable("Resume"),
    errors: all("[data-testid=stAlertContentError], [data-testid=stException]").map((each) => each.innerText),
    refusals: all(".refusal b").map((each) => each.innerText),
    controls: all(".stSelectbox, .stTextInput, .stMultiSelect, .stSlider, .stButtonGroup")
      .map((each) => [each.querySelector("label")?.textContent, value(each)])
      .concat(all(".folded, [role=tab][aria-selected=true]").map((each) => ["named", each.innerText])),
    said: all("figcaption, .verdict").filter((each) => !each.closest(".st-key-lesson")).map((each) => each.textContent),
  };
}"""
CHARTS_ARE_DRAWN = """() => [...document.querySelectorAll(".chart")].every((chart) => {
  if (!chart.checkVisibility()) return true;
  const group = chart.closest("[class*=st-key-charts]") ?? chart;
  const scrolled = chart.closest("[data-testid=stMain]")?.scrollTop ?? 0;
  const top = group.getBoundingClientRect().top + scrolled;
  const knowsItsPlace = Math.abs(parseFloat(chart.style.getPropertyValue("--top")) - top) <= 1;
  const room = chart.querySelector(".stage").getBoundingClientRect();
  const drawn = chart.querySelector(".plot")._fullLayout;
  return knowsItsPlace && drawn && Math.abs(drawn.width - room.width) <= 1 && Math.abs(drawn.height - room.height) <= 1;
})"""
STILL_SECONDS = 0.4  # A page that has not yet begun to answer a click also looks idle, but not for this long.


def settled(page):
    """Wait until the page is idle and has stopped changing, and return what it shows."""
    deadline = time.monotonic() + 120
    previous = None
    changed_at = time.monotonic()
    while True:
        shown = page.evaluate(READ) | {"url": page.url}
        if shown != previous or shown["busy"]:
            previous = shown
            changed_at = time.monotonic()
        elif time.monotonic() - changed_at >= STILL_SECONDS:
            return shown
        assert time.monotonic() < deadline, shown
        page.wait_for_timeout(100)


def wait_for_charts(page):
    """Wait until every chart has measured the room that it has, and is drawn at that size."""
    page.wait_for_function(CHARTS_ARE_DRAWN, polling=100)


def wait_for_transitions(page):
    """Wait until nothing is fading or sliding."""
    page.wait_for_function(
        "() => !document.getAnimations().some((animation) => animation instanceof CSSTransition)", polling=100
    )


def go(page, address):
    """Within the session, as a button of ours would."""
    script = "history.pushState({ swarmlens: true }, '', to); dispatchEvent(new PopStateEvent('popstate'))"
    page.evaluate(f"to => {{ {script} }}", address)


def press(page, name):
    page.get_by_role("button", name=re.compile(f"(^| ){name}( arrow_forward)?$")).last.click()
    return settled(page)


def type_in(page, label, text):
    box = page.get_by_role("textbox", name=label, exact=True)
    box.fill(text)
    box.press("Enter")
    return settled(page)
