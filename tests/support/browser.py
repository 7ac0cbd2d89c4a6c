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
    controls: all(".stSelectbox, .stTextInput, .stMultiSelect, .stSlider, .stButtonGroup")
      .map((each) => [each.querySelector("label")?.textContent, value(each)])
      .concat(all(".folded, [role=tab][aria-selected=true]").map((each) => ["named", each.innerText])),
    said: all("figcaption, .verdict").filter((each) => !each.closest(".st-key-lesson")).map((each) => each.textContent),
  };
}"""


def settled(page):
    """What the page shows, once that has stood still."""
    deadline, before = time.monotonic() + 120, None
    while (now := page.evaluate(READ) | {"url": page.url}) != before or now["busy"]:
        assert time.monotonic() < deadline, now
        before = now
        page.wait_for_timeout(400)
    return now


def go(page, address):
    """Within the session, as a button of ours would."""
    script = "history.pushState({ swarmlens: true }, '', to); dispatchEvent(new PopStateEvent('popstate'))"
    page.evaluate(f"to => {{ {script} }}", address)


def press(page, name):
    page.get_by_role("button", name=re.compile(f"(^| ){name}( arrow_forward)?$")).last.click()
    return settled(page)
