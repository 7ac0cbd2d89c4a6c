"""A message that the browser sent before it heard the server's last answer must not put old values back."""

from playwright.sync_api import expect

from swarmlens import Recipe
from tests.support.browser import press, settled, type_in
from tests.support.slow_server import LateAnswers


def open_with_late_answers(visit, site, link):
    url, _browser = site
    page = visit("_stcore/health")
    answers = LateAnswers(page)
    page.goto(f"{url}/{link}")
    settled(page)
    return page, answers


def test_closing_a_fold_too_early_does_not_undo_the_recipe_that_was_loaded_in_it(visit, site):
    page, answers = open_with_late_answers(visit, site, "?problem=gear&budget=400&runs=5")
    page.get_by_role("button", name="More").first.click()
    uploader = page.get_by_test_id("stPopoverBody").locator("input[type=file]")
    uploader.wait_for(state="attached")
    settled(page)

    def hold_answers_and_upload(route):
        answers.hold()
        route.continue_()

    page.route("**/upload_file/**", hold_answers_and_upload, times=1)
    recipe = Recipe("sphere", dimension=2, budget=200, runs=7, word_size=8).to_json()
    with page.expect_response("**/upload_file/**"):
        uploader.set_input_files({"name": "a.json", "mimeType": "application/json", "buffer": recipe.encode()})
    answers.wait_for_answer()
    page.keyboard.press("Escape")  # this sends the content of all the controls, which is now out of date
    answers.wait_for_answer()
    answers.release()

    settled(page)
    shown = press(page, "Start")
    assert "problem=sphere" in page.url and "a.word-size=8" in page.url
    assert ["Runs", "7"] in shown["controls"] and "After 7 runs" in str(shown["said"])


def test_a_second_click_on_confirm_does_not_bring_the_old_seed_back(visit, site):
    page, answers = open_with_late_answers(visit, site, "examine?examine=claim&dimension=2&budget=200&runs=3")
    type_in(page, "Runs", "4")

    answers.hold()
    for _ in range(2):
        page.get_by_role("button", name="Confirm").click()
        answers.wait_for_answer()
    answers.release()

    shown = settled(page)
    seed = dict(shown["controls"])["Seed"]
    assert seed != "1" and f"seed={seed}" in page.url
    expect(page.get_by_role("button", name="Confirm")).to_have_count(0)
    expect(page.get_by_role("button", name="Report")).to_be_visible()
