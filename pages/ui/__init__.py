"""What the page scripts share. A row imports only from the rows above it.

    page_values.py, show.py             the values of a page and their link; putting text and charts on a page
    visitor/                            one visitor's session and address, and how visitors share the server
    controls/                           the form that owns a page's values, and the controls that follow it
    state/, views/                      the settings and actions of single pages; ways to show runs and results
    teaching/, user_results/            the frames of the Learn pages and the lesson; results that a user brings

One fact about Streamlit explains much of this code. After every click, it runs the whole page script again, which is
called a *rerun*. The callback of the control that was used runs first, before anything is drawn. Whatever must outlast
a rerun is kept in `st.session_state`.
"""
