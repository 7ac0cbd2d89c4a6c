"""The parts that every chart is made of."""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import orjson
from numpy.typing import ArrayLike

from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_number, shorten_name
from swarmlens.stats.estimates import Estimate

Trace = dict[str, Any]

# After Okabe and Ito: safe for colour-blind readers, on light and dark. A is always blue and B always orange.
SERIES_COLOURS = ("#2a85c7", "#e08a00", "#009e73", "#c8402f", "#56b4e9", "#b5a400", "#8c6d4f", "#6f7fd8")
REVERSAL_COLOUR = "#c060a8"
GREY = "#8a8f98"  # undecided, or a yardstick


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    sentence: str
    traces: list[Trace]
    layout: dict[str, Any] = field(default_factory=dict)

    @property
    def height(self) -> int:
        """In pixels, where no window decides it."""
        return int(self.layout.get("meta", {}).get("height", 340))

    @cached_property
    def json(self) -> str:
        axes = {name: axis() for name in ("xaxis", "yaxis")}
        base = {
            "template": {"layout": axes | {"annotationdefaults": {"showarrow": False}}},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "margin": {"l": 10, "r": 14, "t": 8, "b": 10},
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
            "showlegend": True,
            "hovermode": "closest",
            "hoverlabel": {"namelength": -1},
        }
        whole = {"data": self.traces, "layout": base | self.layout}
        # A value that cannot be drawn becomes null, which is a gap.
        return orjson.dumps(whole, lambda array: array.tolist(), orjson.OPT_SERIALIZE_NUMPY).decode()


def plotly_text(words: str) -> str:
    """Plotly reads tags and links in names and labels. This keeps them as text."""
    return html.escape(words, quote=False)


def series_colour(index: int) -> str:
    return SERIES_COLOURS[index % len(SERIES_COLOURS)]


def translucent(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def axis(title: str = "", /, **more: Any) -> dict[str, Any]:
    lines = {"gridcolor": translucent(GREY, 0.18), "zeroline": False, "zerolinecolor": GREY}
    numbers = {"exponentformat": "e", "minexponent": 5, "separatethousands": True}
    return {"title": {"text": plotly_text(title), "standoff": 6}, "automargin": True} | numbers | lines | more


def log_axis(title: str, **more: Any) -> dict[str, Any]:
    return axis(title, type="log", minorloglabels="complete", **more)


def count_axis(title: str) -> dict[str, Any]:
    """Logarithmic, for whole numbers."""
    return log_axis(title, tickvals=[step * 10**decade for decade in range(7) for step in (1, 3)], tickformat=",")


def share_axis(title: str = "success rate", /, **more: Any) -> dict[str, Any]:
    return axis(title, **{"range": [-0.02, 1.02], "tickformat": ".0%", "hoverformat": ".1%"} | more)


def category_axis(names: Sequence[str], **more: Any) -> dict[str, Any]:
    """Names at 0, 1, 2 and so on, which need not differ."""
    aliases = {str(index): plotly_text(shorten_name(name)) for index, name in enumerate(names)}
    ticks = {"tick0": 0, "dtick": -(-len(names) // 26), "tickformat": "d", "labelalias": aliases}
    return axis(**{"showgrid": False, "range": [-0.6, len(names) - 0.4]} | ticks | more)


def _scatter(x: ArrayLike, y: ArrayLike, name: str, **more: Any) -> Trace:
    return {"type": "scatter", "x": np.asarray(x, float), "y": np.asarray(y, float), "name": plotly_text(name), **more}


def line(
    x: ArrayLike, y: ArrayLike, name: str, hue: str, width: float = 2.5, dash: str = "solid", /, **more: Any
) -> Trace:
    style = {"color": hue, "width": width, "dash": dash, "shape": more.pop("shape", "linear")}
    return _scatter(x, y, name, **{"mode": "lines", "line": style} | more)


def line_bundle(x: ArrayLike, rows: Floats, name: str, hue: str, width: float = 1, /, **more: Any) -> Trace:
    """Many curves over the same x, as one trace."""
    gaps = np.pad(rows.astype(float), ((0, 0), (0, 1)), constant_values=np.nan)
    return line(np.tile(np.append(np.asarray(x, float), np.nan), len(rows)), gaps.ravel(), name, hue, width, **more)


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, name: str, hue: str, **more: Any) -> list[Trace]:
    quiet = {"showlegend": False, "hoverinfo": "skip", **more}
    fill = {"fill": "tonexty", "fillcolor": translucent(hue, 0.16)}
    return [line(x, low, f"{name}, low", hue, 0, **quiet), line(x, high, f"{name}, high", hue, 0, **quiet, **fill)]


def dots(
    x: ArrayLike, y: ArrayLike, name: str, hue: str, size: float = 6, symbol: str = "circle", /, **more: Any
) -> Trace:
    return _scatter(x, y, name, **{"mode": "markers", "marker": {"color": hue, "size": size, "symbol": symbol}} | more)


def dot_cloud(x: ArrayLike, y: ArrayLike, name: str, hue: str, size: float = 5, /, **more: Any) -> Trace:
    """Dots that stay quick in their thousands: past a few hundred, the browser draws them as one path."""
    many = {"meta": {"cloud": True}} if np.size(x) > 500 else {}
    return dots(x, y, name, hue, size, **many | more)


def error_bars(
    at: ArrayLike, estimates: Sequence[Estimate], name: str, hue: str, along: str = "y", /, **more: Any
) -> Trace:
    """Estimates with their intervals, which run along one axis."""
    value, low, high = np.array(estimates, float).reshape(-1, 3).T
    with np.errstate(invalid="ignore"):
        bars = {"array": high - value, "arrayminus": value - low, "color": hue, "thickness": 1.5, "width": 3}
    x, y = (at, value) if along == "y" else (value, at)
    return dots(x, y, name, hue, 9, **{f"error_{along}": bars, "line": {"color": hue}} | more)


def squares(x: ArrayLike, y: ArrayLike, side: float, hue: str, width: float, /, **more: Any) -> Trace:
    corners = side / 2 * np.array([[-1, 1, 1, -1, -1, np.nan], [-1, -1, 1, 1, -1, np.nan]])
    xs, ys = (np.add.outer(at, way).ravel().round(6) for at, way in zip((x, y), corners, strict=True))
    return line(xs, ys, "", hue, width, showlegend=False, hoverinfo="skip", meta={"decoration": True}, **more)


def heat_map_cells(x: ArrayLike, y: ArrayLike, side: float, opacities: Floats, hue: str, **more: Any) -> list[Trace]:
    """A heat map made of squares. Plotly's own would be a bitmap in a vector figure."""
    levels, (xs, ys) = (np.nan_to_num(opacities * 24).round() / 24).round(3), np.array([x, y])
    more["fill"] = "toself"
    return [
        squares(xs[levels == level], ys[levels == level], side, hue, 0, fillcolor=translucent(hue, level), **more)
        for level in np.unique(levels[levels > 0])
    ]


def reference_line(along: str, at: float, label: str = "", hue: str = GREY, low: bool = False) -> dict[str, Any]:
    """A dashed line across the plot, at a place on the x or y axis. An upright one is labelled at its top, or `low`."""
    across = "y" if along[0] == "x" else "x"
    ends = {f"{along[0]}ref": along, f"{along[0]}0": at, f"{along[0]}1": at, f"{across}0": 0, f"{across}1": 1}
    words = {"text": plotly_text(label), "textangle": 0, "xanchor": "left", "font": {"size": 12}}
    at_top = across == "y" and not low
    words |= {"textposition": "end" if at_top else "start", "yanchor": "top" if at_top else "bottom"}
    style = {"color": hue, "dash": "dash", "width": 1.5}
    return {"type": "line", f"{across}ref": "paper", **ends, "line": style, "label": words}


class ResultScale:
    """An axis for results: logarithmic where they span decades, and then with a place of its own for zero."""

    def __init__(self, *samples: ArrayLike, log_above_ratio: float = 50) -> None:
        values = np.concatenate([np.ravel(np.asarray(sample, float)) for sample in samples])
        finite = values[np.isfinite(values)]
        positive = finite[finite > 0]
        self.log = bool(len(positive) and finite.min() >= 0 and positive.max() / log_above_ratio > positive.min())
        self.zero, self._ticks = 0.0, list[float]()  # Plotly's own ticks crowd a few decades
        if not self.log:
            return
        low, high = max(math.floor(math.log10(positive.min())), -290), math.ceil(math.log10(positive.max()))
        if finite.min() == 0:
            step = max((high - low) // 6, 1)
            self.zero = 10.0 ** (low - step)
            self._ticks = [0.0, *(10.0**decade for decade in range(low, min(high + step, 309), step))]
        elif high - low <= 4 and high < 300:  # with some beyond, for whiskers
            steps = (1, 2, 5) if high - low <= 2 else (1, 3)
            self._ticks = [step * 10.0**decade for decade in range(low - 12, high + 4) for step in steps]

    def __call__(self, values: ArrayLike) -> Floats:
        """Where to draw them."""
        return np.maximum(np.asarray(values, float), self.zero) if self.zero else np.asarray(values, float)

    def true_values(self, along: str, values: ArrayLike) -> dict[str, Any]:
        """Keeps the true values for the hover and the download, where zero is drawn elsewhere."""
        return {"customdata": np.asarray(values, float), "meta": {"exact": along}} if self.zero else {}

    def axis(self, title: str, **more: Any) -> dict[str, Any]:
        if self._ticks:
            more |= {"tickvals": self(self._ticks), "ticktext": list(map(format_number, self._ticks))}
        return log_axis(title, **more) if self.log else axis(title, **more)
