"""The dashboard. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from streamlit import config

from swarmlens.server.process import lifespan
from swarmlens.server.routes import MIDDLEWARE, ROUTES

LOOPBACK = ["localhost", "127.0.0.1", "::1"]

# Otherwise any web site could point a name of its own at this computer, and use the dashboard through its browser.
if st.get_option("server.address") in LOOPBACK and not st.get_option("server.allowedHosts"):
    config.set_option("server.allowedHosts", LOOPBACK)

app = st.App(Path(__file__).parent / "pages" / "_shell.py", routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
