"""A control for the start: the least Streamlit page with a Plotly chart. Its last argument is the port."""

import sys

import streamlit as st
from streamlit import runtime
from streamlit.web.cli import main

if runtime.exists():
    st.plotly_chart({"data": [{"type": "scatter", "y": [1, 2]}]})
else:
    quiet = "--server.headless=true --server.address=127.0.0.1 --browser.gatherUsageStats=false --logger.level=error"
    main(["run", __file__, *quiet.split(), f"--server.port={sys.argv[-1]}"])
