"""Charts, reports and the glossary, which present what the analysis has computed.

`charts` turns results into Plotly figures. `reports` puts those figures, with tables and paragraphs, into documents,
and writes a document as HTML, Markdown, LaTeX or plain text. Nothing here decides a verdict.
"""
