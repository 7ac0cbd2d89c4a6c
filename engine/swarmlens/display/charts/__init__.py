"""Functions that turn results into charts. A chart is a Plotly figure with a title and one computed sentence.

Figures are built as plain dictionaries, because that is much faster than building Plotly's own objects. `elements`
holds the parts from which all charts are made. Each of the other modules holds the charts of one kind of result.
"""
