"""The frame around every page."""

import sys
from pathlib import Path

import streamlit as st

if (here := str(Path(__file__).parent)) not in sys.path:
    sys.path.append(here)

from ui import show
from ui.teaching import lesson
from ui.visitor.session import session

PAGES = {
    "": [
        st.Page("lab.py", title="Lab", icon=":material/science:", default=True),
        st.Page("examine.py", title="Examine", icon=":material/fact_check:"),
        st.Page("compare.py", title="Compare", icon=":material/balance:"),
        st.Page("sweep.py", title="Sweep", icon=":material/grid_view:"),
    ],
    "Learn": [
        st.Page("bias.py", title="Bias"),
        st.Page("how_many_runs.py", title="How many runs"),
        st.Page("best_of_n.py", title="Best of N"),
        st.Page("randomness.py", title="Randomness"),
    ],
}

st.set_page_config(page_title="swarmlens", page_icon=show.asset("icon.svg"), layout="wide")
st.logo(show.asset("logo.svg"), size="large")
st.html(f"<style>{show.asset('style.css')}</style>")
page = st.navigation(PAGES, position="top")
session().turn_to(page.url_path or "lab")
with show.errors_as_messages():
    lesson.run_page(page.run)
session().address.publish()
