"""A paper's table on the Compare page."""

from tests.support.pages import change, open_page, words

TABLE = "Problem,A,Ours\nSphere,9.00 (1.00) -,1.00 (9.00)\nF2,5.10 (2.00) -,5.00 (2.00)\nF3,9.00 (1.00) -,2.00 (1.00)\n"


def test_the_page_leads_with_the_review_and_has_no_tab_that_needs_runs():
    app = change(open_page("compare.py", "source=files"), "compare:pasted", TABLE)
    text = words(change(app, "compare:runs", "30"))
    assert text.index("Ours on Sphere") < text.index("A on F2 (−)") < text.index("No difference is established")
    assert [tab.label for tab in app.tabs] == ["The paper's table", "Audit"]
