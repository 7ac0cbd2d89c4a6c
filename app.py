"""The dashboard. Start it with `streamlit run app.py`.

Streamlit runs `pages/_shell.py` for every visitor, and that runs the page that they ask for. The server also gets a few
routes of our own, such as the one that serves Plotly's script.
"""

from pathlib import Path

import streamlit as st
from streamlit import config

from swarmlens.server.process import lifespan
from swarmlens.server.routes import MIDDLEWARE, ROUTES

LOOPBACK = ["localhost", "127.0.0.1", "::1"]
SHELL = Path(__file__).parent / "pages" / "_shell.py"

# A dashboard for this computer alone answers only to this computer's names. Otherwise any web site could point a name
# of its own at this computer, and use the dashboard through the user's browser (DNS rebinding).
if st.get_option("server.address") in LOOPBACK and not st.get_option("server.allowedHosts"):
    config.set_option("server.allowedHosts", LOOPBACK)

app = st.App(SHELL, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
