"""A seeded random walk over the dashboard in Chromium.

After each step, a second tab opens the address afresh. Its controls and sentences must be the first one's, and in the
Lab the recipes of the runs on show must be those that the link spells. For a long walk, from the project's folder:

    python -m tests.support.random_walk SEED STEPS SERVER_SLOWDOWN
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
from tests.support.slow_server import slowed

QUICK_LINKS = {
    "Examine": "/examine?examine=claim&dimension=2&budget=400&runs=3",
    "Card": "/examine?dimension=2&budget=200&runs=3",
    "Compare": "/compare?source=table-1",
    "Sweep": "/sweep?problem=gear&budget=400&runs=4&values1=10,20&values2=3,full",
    "Bias": "/bias?tab=step&repeats=5&variables=3&evaluations=200",
    "How many runs": "/how_many_runs?source=spring&replays=3&length=10&cap=40",
    "Best of N": "/best_of_n?runs=100&n=5&repeats=10&restarts=2",
    "Randomness": "/randomness?problem=gear&budget=400&runs=5",
    "Lab": "/?problem=gear&budget=2000&runs=12&b.word-size=3",
}
GOOD_TEXTS = {
    "Runs": ["100", "101"],
    "Runs a cell": ["3", "5"],
    "Budget": ["300", "900", ""],
    "Seed": ["5", "77"],
    "Swarm size": ["12", "25"],
    "Inertia w": ["0.5", ""],
    "Tolerance": ["1e-3", "0,05", ""],
    "Percentile": ["80", "90"],
    "Formula": ["x1^2 + x2^2 - 10", "sum(abs(x))"],
}
REWRITTEN_TEXTS = ("", "1e-3", "0,05")  # the page may write these in its own way
BAD_TEXT = "1 +* y"  # no box takes this
UPLOADED_RECIPES = [
    Recipe("sphere", dimension=2, budget=300, runs=6, word_size=8),
    Recipe("spring", budget=400, runs=9, optimiser="de"),
]

TEXT_BOXES = ", ".join(f'input[aria-label="{label}"]' for label in GOOD_TEXTS)
OTHER_CONTROLS = "[role=combobox]:enabled:not(.stMultiSelect *), [role=tab], .stButtonGroup button"
BUTTONS = re.compile(
    "(Start|Stop|Pause|Resume|New seed|Confirm|Open in Compare|Open in the Lab|Rerun to the full budget|Another study"
    "|Start the lesson|Reveal|Next|Back|Leave)$"
)
FOLDS = re.compile("^(More|Task)")
DOWNLOAD_MENUS = re.compile("(Download|Report)")
PATIENCE = 3_000  # milliseconds for which a move waits for what it aims at


def findings(shown):
    """Return a page's sentences without the advice to press Start, which rightly changes once a value is refused."""
    return [re.sub(r"^No runs yet\..*", "No runs yet.", sentence) for sentence in shown["said"]]


class Walk:
    def __init__(self, browser, url, seed, browser_slowdown=1):
        self.url = url
        self.dice = random.Random(seed)
        self.log = []
        self.faults = []
        self.context = browser.new_context(viewport={"width": 1280, "height": 900}, reduced_motion="reduce")
        self.context.on("weberror", lambda error: self.faults.append(error.error))
        self.context.set_default_timeout(60_000)
        self.page = self.context.new_page()
        self.page.goto(url + QUICK_LINKS["Lab"])
        settled(self.page)
        self.first_entry = self.page.evaluate("navigation.currentEntry.index")
        self.context.new_cdp_session(self.page).send("Emulation.setCPUThrottlingRate", {"rate": browser_slowdown})

    def run(self, steps):
        weights = {
            self.change: 5,
            self.press: 4,
            self.turn: 3,
            self.back: 2,
            self.reload: 1,
            self.mistype: 1,
            self.upload: 1,
            self.download: 1,
        }
        for step in range(1, steps + 1):
            first_move = len(self.log)
            self.open_fold = None  # the number of the fold that a move has left open
            self.typed = None  # the label and the text that a control must now have
            moves = self.dice.choices(list(weights), list(weights.values()))
            if self.dice.random() < 1 / 3:
                moves.insert(0, self.press)  # the next move does not wait for its answer
            for move in moves:
                with suppress(Error):  # what was aimed at has gone meanwhile
                    move()
            print(f"Step {step}: {'; '.join(self.log[first_move:])}", flush=True)
            self.check()
        self.context.close()

    def pick(self, locator):
        count = locator.count()
        return locator.nth(self.dice.randrange(count)) if count else None

    # The moves

    def press(self):
        button = self.pick(self.page.get_by_role("button", name=BUTTONS, disabled=False))
        if button:
            self.log.append(f"press {button.inner_text(timeout=PATIENCE)!r}")
            button.click(click_count=self.dice.choice([1, 1, 1, 2]), timeout=PATIENCE)

    def change(self):
        """Use one control, in view or in a fold."""
        area = self.page.get_by_test_id("stMain")
        folds = self.page.get_by_role("button", name=FOLDS)
        if folds.count() and self.dice.random() < 0.4:
            area = self.unfold(self.dice.randrange(folds.count()))
        control = self.pick(area.locator(f"{OTHER_CONTROLS}, {TEXT_BOXES}").filter(visible=True))
        if control is None:
            return
        label = control.get_attribute("aria-label", timeout=PATIENCE)
        text = self.use(control, label)
        self.log.append(f"set {label} to {text!r} (fold {self.open_fold})")
        if self.open_fold is not None and self.dice.random() < 0.5:
            self.close_fold_soon()

    def use(self, control, label):
        """Give a control some new content, and return that as text."""
        if control.get_attribute("type", timeout=PATIENCE) == "range":
            key = self.dice.choice(["ArrowLeft", "ArrowRight"])
            control.press(key, timeout=PATIENCE)
            return key
        if label in GOOD_TEXTS:
            text = self.dice.choice(GOOD_TEXTS[label])
            enter(control, text)
            if text not in REWRITTEN_TEXTS:
                self.typed = [label, text]
            return text
        if control.get_attribute("role", timeout=PATIENCE) == "combobox":
            control.click(timeout=PATIENCE)
            self.page.get_by_role("option").first.wait_for(timeout=PATIENCE)
            control = self.pick(self.page.get_by_role("option"))
            if control is None:
                return "nothing, since the menu had closed"
        text = control.inner_text(timeout=PATIENCE)
        control.click(timeout=PATIENCE)
        return text

    def unfold(self, number):
        """Open a fold, and return its content."""
        self.page.get_by_role("button", name=FOLDS).nth(number).click(timeout=PATIENCE)
        content = self.page.get_by_test_id("stPopoverBody")
        content.locator("input").first.wait_for(timeout=20_000)
        self.open_fold = number
        return content

    def close_fold_soon(self):
        """Close the fold at a moment when the server may not have answered yet."""
        self.page.wait_for_timeout(self.dice.choice([0, 300, 1_000]))
        self.page.keyboard.press("Escape")
        self.open_fold = None
        self.log.append("close the fold")

    def mistype(self):
        """Type a value that must be refused, see that nothing else changes, and put the old one back."""
        before = settled(self.page)
        box = self.pick(self.page.get_by_test_id("stMain").locator(TEXT_BOXES).filter(visible=True))
        if box is None or box.get_attribute("type") == "range" or box.is_disabled() or before["refusals"]:
            return
        self.log.append(f"mistype {box.get_attribute('aria-label')}")
        old_text = box.input_value()
        old_place = box.bounding_box()
        enter(box, BAD_TEXT)
        self.page.locator(".refusal").wait_for(state="attached")
        after = settled(self.page)
        assert after["refusals"] and findings(after) == findings(before), (before, after, self.log[-8:])
        assert box.input_value() == BAD_TEXT and box.bounding_box() == old_place, (self.page.url, self.log[-8:])
        enter(box, old_text)
        self.page.locator(".refusal").wait_for(state="detached")

    def upload(self):
        """Load a recipe into a side of the Lab, and close the fold soon afterwards."""
        if not self.is_in_lab():
            self.log.append("turn to Lab")
            go(self.page, QUICK_LINKS["Lab"])
            settled(self.page)
        recipe = self.dice.choice(UPLOADED_RECIPES)
        file = {"name": "recipe.json", "mimeType": "application/json", "buffer": recipe.to_json().encode()}
        uploader = self.unfold(self.dice.choice([1, 2])).locator("input[type=file]").last
        with self.page.expect_response("**/upload_file/**"):
            uploader.set_input_files(file)
        self.log.append(f"upload a recipe for {recipe.problem} (fold {self.open_fold})")
        self.close_fold_soon()

    def download(self):
        menu = self.pick(self.page.get_by_test_id("stPopoverButton").filter(has_text=DOWNLOAD_MENUS))
        if menu is None:
            return
        menu.click(timeout=PATIENCE)
        buttons = self.page.locator("[data-testid=stPopoverBody] .stDownloadButton button:enabled")
        buttons.first.wait_for(timeout=PATIENCE)
        with self.page.expect_download(timeout=20_000) as download:
            self.pick(buttons).click(timeout=PATIENCE)
        self.log.append(f"download {download.value.suggested_filename}")
        assert download.value.path().stat().st_size > 0
        self.page.keyboard.press("Escape")

    def turn(self):
        name = self.dice.choice(list(QUICK_LINKS))
        self.log.append(f"turn to {name}")
        if name in ("Lab", "Compare", "Sweep") and self.dice.random() < 0.6:
            self.page.get_by_role("link", name=name).first.click(timeout=PATIENCE)
        else:
            go(self.page, QUICK_LINKS[name])

    def back(self):
        entry = self.page.evaluate("navigation.currentEntry.index")
        if entry > self.first_entry:
            self.log.append("back")
            self.page.evaluate("history.back()")
            self.page.wait_for_function("entry => navigation.currentEntry.index !== entry", arg=entry, timeout=PATIENCE)

    def reload(self):
        self.log.append("reload")
        self.page.reload()

    # The check after each step

    def check(self):
        for _ in range(3):  # a slow page may seem to stand still before it has answered
            fault = self.disagreement()
            if not fault:
                self.page.keyboard.press("Escape")
                return
        raise AssertionError(f"{fault}\nat {self.page.url}\nafter {self.log[-8:]}")

    def disagreement(self):
        """Return what is wrong with the page, or None."""
        own = settled(self.page)
        if self.faults or any(re.search("link cannot|fault in|Traceback", error) for error in own["errors"]):
            return self.faults or own["errors"]
        if self.typed and self.typed[0] in dict(own["controls"]) and self.typed not in own["controls"]:
            return f"{self.typed} was typed, but the page has {own['controls']}"
        if self.page.locator(".st-key-predict").count() or self.page.get_by_role("dialog", name="Replace").count():
            return None  # the page waits for the visitor's answer to a question

        other = self.shown_by_link(own["url"])
        has_no_runs = "No runs yet" in str(own["said"]) or self.page.get_by_text("Finish the runs").count()
        parts = ["errors", "refusals", "controls"]
        if not has_no_runs and not own["refusals"]:
            parts += ["said", "url"]
        for part in parts:
            if own[part] != other[part]:
                return f"{part}: {own[part]}\nbut its link gives {other[part]}"
        if self.is_in_lab() and self.open_fold is None and not own["refusals"]:
            return self.recipes_differ()
        return None

    def is_in_lab(self):
        return self.page.locator(".st-key-lab .st-key-buttons button").filter(visible=True).count() > 0

    def shown_by_link(self, url):
        """Open the address in a second tab, unfold what is unfolded in the first, and return what it shows."""
        with self.context.new_page() as twin:
            twin.goto(url)
            settled(twin)
            if self.page.locator(".st-key-lesson").count():
                twin.get_by_role("button", name="Reveal").click()
                twin.locator(".st-key-lesson").wait_for()
            if self.open_fold is not None and self.page.get_by_test_id("stPopoverBody").count():
                twin.get_by_role("button", name=FOLDS).nth(self.open_fold).click()
                twin.get_by_test_id("stPopoverBody").locator("input").first.wait_for()
            return settled(twin)

    def recipes_differ(self):
        """Download the recipes of the Lab's runs. Return a message if they are not those that its link spells."""
        link = {name.replace("-", "_"): value for name, value in parse_qsl(urlsplit(self.page.url).query)}
        self.page.keyboard.press("Escape")
        self.page.get_by_role("button", name="Download", exact=False).last.click()
        for side, default_seed in (("a", 1), ("b", 2)):
            with self.page.expect_download() as download:
                self.page.get_by_role("button", name=f"Recipe of {side.upper()}").click()
            shown = Recipe.from_dict(json.loads(download.value.path().read_text(encoding="utf-8")))
            count_agrees = str(shown.runs) in (link.get("upto"), link.get("runs", "100"))
            if shown != recipe_in_link(link, side, default_seed, shown.runs) or not count_agrees:
                return f"{side} ran {shown}"
        return None


def enter(box, text):
    box.fill(text, timeout=PATIENCE)
    box.press("Enter", timeout=PATIENCE)


def recipe_in_link(link, side, default_seed, runs):
    given = {name.removeprefix(f"{side}."): value for name, value in link.items()}
    settings = {"seed": default_seed}
    settings |= {name: SETTINGS[name].validate(given[name]) for name in given.keys() & SETTINGS.keys()}
    idle = idle_settings(Recipe("flat").settings() | settings)
    settings = {name: value for name, value in settings.items() if name not in idle}
    return Recipe.from_settings(settings | {"runs": runs})


def main(seed, steps, server_slowdown):
    with TemporaryDirectory() as folder, server(folder) as (url, process_id), chromium() as browser:
        walk = Walk(browser, url, seed)
        with slowed(process_id, server_slowdown):
            walk.run(steps)
        print(f"{steps} steps agree.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
