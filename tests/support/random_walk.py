"""A seeded random walk over the dashboard in Chromium.

After each step, a second tab opens the address afresh. Its controls and sentences must be the first one's, and in the
Lab the recipes of the runs on show must be those that the link spells. For a long walk, from the project's folder:

    python -m tests.support.random_walk SEED STEPS CPU_SLOWDOWN
"""

import json
import random
import re
import sys
from contextlib import suppress
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import Error

from benchmarks.serving import chromium, server
from swarmlens.recipes.fields import SETTINGS
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.relevance import idle_settings
from tests.support.browser import go, settled

QUICK = {
    "Examine": "/examine?examine=claim&dimension=2&budget=400&runs=3",
    "Compare": "/compare?source=table-1",
    "Sweep": "/sweep?problem=gear&budget=400&runs=4&values1=10,20&values2=3,full",
    "Bias": "/bias?tab=step&repeats=5&variables=3&evaluations=200",
    "How many runs": "/how_many_runs?source=spring&replays=3&length=10&cap=40",
    "Best of N": "/best_of_n?runs=100&n=5&repeats=10&restarts=2",
    "Randomness": "/randomness?problem=gear&budget=400&runs=5",
    "Lab": "/?problem=gear&budget=2000&runs=12&b.word-size=3",
}
TYPED = {
    "Runs": ["100", "101"],
    "Runs a cell": ["3", "5"],
    "Budget": ["300", "900", ""],
    "Seed": ["5", "77"],
    "Swarm size": ["12", "25"],
    "Inertia w": ["0.5", ""],
    "Tolerance": ["1e-3", ""],
    "Percentile": ["80", "90"],
    "Formula": ["x1^2 + x2^2 - 10", "sum(abs(x))"],
}
PRESSED = re.compile(
    "(Start|Stop|Pause|Resume|New seed|Confirm|Open in Compare|Open in the Lab|Rerun to the full budget|Another study"
    "|Start the lesson|Reveal|Next|Back|Leave)$"
)
FOLDS = re.compile("^(More|Task)")


class Walk:
    def __init__(self, browser, url, seed, slowdown=1):
        self.url, self.dice, self.log, self.faults = url, random.Random(seed), [], []
        self.context = browser.new_context(viewport={"width": 1280, "height": 900}, reduced_motion="reduce")
        self.context.on("weberror", lambda error: self.faults.append(error.error))
        self.context.set_default_timeout(60_000)
        self.page = self.context.new_page()
        self.page.goto(url + QUICK["Lab"])
        settled(self.page)
        self.start = self.page.evaluate("navigation.currentEntry.index")
        self.context.new_cdp_session(self.page).send("Emulation.setCPUThrottlingRate", {"rate": slowdown})

    def run(self, steps):
        for _ in range(steps):
            self.fold = self.expected = None
            moves = [self.change] * 5 + [self.press] * 4 + [self.turn] * 2 + [self.back, self.back, self.reload]
            for move in [self.press] * self.dice.choice([0, 0, 1]) + [self.dice.choice(moves)]:  # without waiting
                with suppress(Error):  # what was aimed at has gone meanwhile
                    move()
            self.check()
        self.context.close()

    def pick(self, locator):
        return locator.nth(self.dice.randrange(count)) if (count := locator.count()) else None

    def press(self):
        if button := self.pick(self.page.get_by_role("button", name=PRESSED, disabled=False)):
            self.log.append(f"press {button.inner_text(timeout=3_000)!r}")
            button.click(click_count=self.dice.choice([1, 1, 1, 2]), timeout=3_000)

    def change(self):
        page, area, folds = self.page, self.page.get_by_test_id("stMain"), self.page.get_by_role("button", name=FOLDS)
        if folds.count() and self.dice.random() < 0.4:
            fold, area = self.dice.randrange(folds.count()), page.get_by_test_id("stPopoverBody")
            folds.nth(fold).click(timeout=3_000)
            area.locator("input").first.wait_for(timeout=10_000)
            self.fold = fold
        boxes = "[role=combobox]:enabled:not(.stMultiSelect *), [role=tab], .stButtonGroup button, "
        control = self.pick(
            area.locator(boxes + ", ".join(f'input[aria-label="{x}"]' for x in TYPED)).filter(visible=True)
        )
        if control is None:
            return
        label = control.get_attribute("aria-label", timeout=3_000)
        if control.get_attribute("type", timeout=3_000) == "range":
            control.press(text := self.dice.choice(["ArrowLeft", "ArrowRight"]), timeout=3_000)
        elif label in TYPED:
            control.fill(text := self.dice.choice(TYPED[label]), timeout=3_000)
            control.press("Enter", timeout=3_000)
            self.expected = [label, text] if text not in ("", "1e-3") else None
        else:
            text = control.inner_text(timeout=3_000)
            control.click(timeout=3_000)
            if control.get_attribute("role", timeout=3_000) == "combobox":
                page.get_by_role("option").first.wait_for(timeout=3_000)
                text = (option := self.pick(page.get_by_role("option"))).inner_text(timeout=3_000)
                option.click(timeout=3_000)
        self.log.append(f"set {label} to {text!r}" + f" in fold {self.fold}" * (self.fold is not None))

    def turn(self):
        self.log.append(f"turn to {(name := self.dice.choice(list(QUICK)))}")
        if name in ("Lab", "Compare", "Sweep") and self.dice.random() < 0.6:
            self.page.get_by_role("link", name=name).first.click(timeout=3_000)
        else:
            go(self.page, QUICK[name])

    def back(self):
        entry = self.page.evaluate("navigation.currentEntry.index")
        if entry > self.start:
            self.log.append("back")
            self.page.evaluate("history.back()")
            self.page.wait_for_function("entry => navigation.currentEntry.index !== entry", arg=entry, timeout=3_000)

    def reload(self):
        self.log.append("reload")
        self.page.reload()

    def check(self):
        for _ in range(3):  # a slow page may seem to stand still before it has answered
            if not (fault := self.disagreement()):
                return self.page.keyboard.press("Escape")
        raise AssertionError(f"{fault}\nat {self.page.url}\nafter {self.log[-8:]}")

    def disagreement(self):
        own = settled(self.page)
        if self.faults or any(re.search("link cannot|fault in|Traceback", error) for error in own["errors"]):
            return self.faults or own["errors"]
        if self.expected and self.expected[0] in dict(own["controls"]) and self.expected not in own["controls"]:
            return f"{self.expected} was typed, but the page has {own['controls']}"
        with self.context.new_page() as twin:
            twin.goto(own["url"])
            settled(twin)
            if self.page.locator(".st-key-lesson").count():
                twin.get_by_role("button", name="Reveal").click()
                twin.locator(".st-key-lesson").wait_for()
            if self.fold is not None and self.page.get_by_test_id("stPopoverBody").count():
                twin.get_by_role("button", name=FOLDS).nth(self.fold).click()
                twin.get_by_test_id("stPopoverBody").locator("input").first.wait_for()
            other = settled(twin)
        waiting = (
            any(re.search("No runs yet", each) for each in own["said"])
            or self.page.get_by_text("Finish the runs").count()
        )
        for part in ("errors", "controls") if waiting else ("errors", "controls", "said", "url"):
            if own[part] != other[part] and not self.page.locator(".st-key-predict").count():
                return f"{part}: {own[part]}\nbut its link gives {other[part]}"
        return (
            self.recipes_differ() if self.page.locator(".st-key-buttons button").count() and self.fold is None else None
        )

    def recipes_differ(self):
        link = {name.replace("-", "_"): value for name, value in parse_qsl(urlsplit(self.page.url).query)}
        self.page.keyboard.press("Escape")
        self.page.get_by_role("button", name="Download", exact=False).last.click()
        for side, seed in (("a", 1), ("b", 2)):
            with self.page.expect_download() as download:
                self.page.get_by_role("button", name=f"Recipe of {side.upper()}").click()
            shown = Recipe.from_dict(json.loads(download.value.path().read_text()))
            given = {name.removeprefix(f"{side}."): value for name, value in link.items()}
            spelt = {"seed": seed} | {
                name: SETTINGS[name].validate(given[name]) for name in given.keys() & SETTINGS.keys()
            }
            idle = idle_settings(Recipe("flat").settings() | spelt)
            spelt = {name: value for name, value in spelt.items() if name not in idle} | {"runs": shown.runs}
            if shown != Recipe.from_settings(spelt) or str(shown.runs) not in (
                link.get("upto"),
                link.get("runs", "100"),
            ):
                return f"{side} ran {shown}"
        return None


if __name__ == "__main__":
    seed, steps, slowdown = map(int, sys.argv[1:])
    with TemporaryDirectory() as folder, server(folder) as (url, _), chromium() as browser:
        (walk := Walk(browser, url, seed, slowdown)).run(steps)
        print(*walk.log, f"{steps} steps agree.", sep="\n")
