"""Terms are explained where they first appear."""

from swarmlens.display.glossary import with_glossary


def test_terms_are_explained_once_and_text_stays_text():
    html = with_glossary("<b>Holm</b> and Holm, p = 0.1")
    assert html.count("<abbr") == 2 and "<b>" not in html and "chance alone" in html
