"""Charts of several small plots."""

from swarmlens.display.charts.elements import axis
from swarmlens.display.charts.panels import Panel, grid_layout


def test_plotly_numbers_the_axes_from_the_second_panel_on():
    assert Panel.at(0) == ("x", "y", "xaxis", "yaxis")
    assert Panel.at(1) == ("x2", "y2", "xaxis2", "yaxis2")


def test_only_the_outer_panels_have_axis_titles():
    layout = grid_layout(list("abcde"), 3, axis("budget"), [axis("error")] * 5)
    panels = [Panel.at(index) for index in range(5)]
    assert [layout[panel.x_key]["title"]["text"] for panel in panels] == ["", "", "budget", "budget", "budget"]
    assert [layout[panel.y_key]["title"]["text"] for panel in panels] == ["error", "", "", "error", ""]
