"""Reports, which say in tables, charts and paragraphs what an analysis has found.

A report is first built as a `Document` (see `document`), which belongs to no format. Pages show its blocks one by one,
and `formats` writes it as HTML, Markdown, LaTeX or plain text.
"""
