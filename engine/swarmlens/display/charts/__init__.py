"""From results to Plotly figures, each with one computed sentence. Figures are plain dictionaries, which are fast."""
