"""The dashboard. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from swarmlens.server.process import lifespan
from swarmlens.server.routes import MIDDLEWARE, ROUTES

app = st.App(Path(__file__).parent / "pages" / "_shell.py", routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
