"""The frame around every page: the menu, the style sheet, the lesson and the browser's address.

Streamlit runs this script from top to bottom after every click, and the script runs the chosen page in its middle.
"""

import sys
from pathlib import Path

import streamlit as st

# The pages import what they share as `ui`, both in a checkout and inside an installed package.
PAGES_FOLDER = str(Path(__file__).parent)
if PAGES_FOLDER not in sys.path:
    sys.path.append(PAGES_FOLDER)

import swarmlens.server.warm_up  # noqa: F401 (this waits for the thread that imports the engine, so it comes first)
from swarmlens.base.options import address_messages_to_pages
from ui import show
from ui.controls.form import Form
from ui.teaching import lesson
from ui.visitor.address import HOME_PAGE
from ui.visitor.session import session

# The menu, by section. The pages of the section without a name stand directly in the menu bar.
PAGES = {
    "": [
        st.Page("lab.py", title="Lab", icon=":material/science:", default=True),
        st.Page("examine.py", title="Examine", icon=":material/fact_check:"),
        st.Page("compare.py", title="Compare", icon=":material/balance:"),
        st.Page("sweep.py", title="Sweep", icon=":material/grid_view:"),
        st.Page("atlas.py", title="Atlas", icon=":material/travel_explore:"),
    ],
    "Learn": [
        st.Page("bias.py", title="Bias"),
        st.Page("how_many_runs.py", title="How many runs"),
        st.Page("best_of_n.py", title="Best of N"),
        st.Page("randomness.py", title="Randomness"),
    ],
}

address_messages_to_pages()
st.set_page_config(page_title="swarmlens", page_icon=show.asset("icon.svg"), layout="wide")
st.logo(show.asset("logo.svg"), size="large")
st.html(f"<style>{show.asset('style.css')}</style>")
page = st.navigation(PAGES, position="top")

session().turn_to(page.url_path or HOME_PAGE)
with show.errors_as_messages():
    lesson.run_page(page.run)
form = session().page_values
if isinstance(form, Form):
    form.finish()
session().address.publish()  # last, because the page may change its own values while it is drawn
