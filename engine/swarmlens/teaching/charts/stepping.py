"""One move of SPSO 2011 (Clerc's Figure 4.1), and what its moves add up to."""

from typing import Any

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_percent, pluralise
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import (
    GREY,
    SERIES_COLOURS,
    Chart,
    Trace,
    axis,
    dots,
    line,
    series_colour,
    translucent,
)
from swarmlens.teaching.steps import Steps

_CIRCLE = np.stack([np.cos(_ANGLES := np.linspace(0, 2 * np.pi, 90)), np.sin(_ANGLES)], axis=1)
_OWN, _SPHERE, _MOVE, _HOLDER = SERIES_COLOURS[7], SERIES_COLOURS[2], SERIES_COLOURS[3], SERIES_COLOURS[5]


def _path(points: Any, name: str, hue: str, dash: str = "solid", **more: Any) -> Trace:
    x, y = np.array(points).T
    return line(x, y, name, hue, 1.5, dash, **more)


def _named(point: Floats, name: str, hue: str, where: str = "top center") -> Trace:
    label = {
        "mode": "markers+text",
        "text": [f"<b>{name}</b>"],
        "textposition": where,
        "textfont": {"size": 16},
    }
    return dots(point[:1], point[1:], name, hue, 11, showlegend=False, cliponaxis=False, **label)


def one_step(steps: Steps, t: int, s: int) -> Chart:
    x, p, best, G, drawn, after = (
        each[t, s] for each in (steps.x, steps.p, steps.l, steps.G, steps.drawn, steps.after)
    )
    alone, circles = bool(steps.alone[t, s]), steps.G[t, :, None] + steps.radius[t, :, None, None] * _CIRCLE
    holders = np.flatnonzero(steps.lands_in[t, s])
    holder = s if s in holders else next(iter(holders[np.argsort(steps.radius[t, holders])]), None)  # the smallest
    rest = np.pad(np.delete(circles, s, axis=0), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
    others = steps.memories[t, s][steps.informs[t, s] & (np.arange(steps.x.shape[1]) != s)]
    traces = [
        _path(rest, "other particles' circles", translucent(GREY, 0.3), hoverinfo="skip"),
        *([] if holder in (s, None) else [_path(circles[holder], f"circle of particle {holder + 1}", _HOLDER)]),
        _path(circles[s], "circle about G, through x", _SPHERE, fill="toself", fillcolor=translucent(_SPHERE, 0.1)),
        dots(others[:, 0], others[:, 1], "informants' bests", GREY, 13, "circle-open"),
        _path([p, x, best], "pulls", GREY, "dot", showlegend=False),
        _path([drawn, after], "inertia w·v", _MOVE, "dash"),
        _named(x, "x", GREY, "bottom center"),
        _named(p, "p = l" if alone else "p", _OWN),
        *([] if alone else [_named(best, "l", _OWN)]),
        _named(G, "G", _SPHERE, "middle right"),
        _named(drawn, "x′", _SPHERE, "middle left"),
        _named(after, "new x", _MOVE),
        _path([x, after], "new velocity", _MOVE),
    ]
    lands = "outside every circle, so it explores"
    if holder is not None:
        lands = f"inside {'its own circle' if holder == s else f'the circle of particle {holder + 1}'}, so it exploits"
    pull = "its own best p alone, since no informant knows better" if alone else "its own best p and their best l"
    sentence = (
        f"Particle {s + 1} lands {lands}. It hears from {pluralise(len(others), 'other')}, and G is x pulled towards "
        f"{pull}. It draws x′ in the circle about G and adds its inertia."
    )
    if steps.radius[t, s] == 0:
        sentence += " It stands on G, so its circle is a point."
    shown = np.vstack([circles[s], x, p, best, after, others])
    middle, half = (shown.max(axis=0) + shown.min(axis=0)) / 2, 0.58 * np.ptp(shown, axis=0).max() or 1.0
    across, up = ([at - half, at + half] for at in middle)
    layout = {"xaxis": axis("x1", range=across), "yaxis": axis("x2", range=up, scaleanchor="x")}
    return Chart(f"Iteration {t + 1}, particle {s + 1}", sentence, traces, layout)


def radius_law(steps: Steps) -> Chart:
    wide = steps.radius > 1e-9
    offsets = (steps.drawn - steps.G)[wide] / steps.radius[wide][:, None]
    inner = (np.linalg.norm(offsets, axis=1) <= 0.5).mean()
    traces = [
        draw.dot_cloud(offsets[:, 0], offsets[:, 1], "x′", translucent(_SPHERE, 0.6), 3),
        _path(_CIRCLE, "radius", GREY),
        _path(_CIRCLE / 2, "half", _MOVE),
    ]
    hidden = {"visible": False, "range": [-1.05, 1.05], "constrain": "domain"}
    sentence = (
        f"{format_percent(inner)} of {len(offsets):,} draws fall in the inner circle, which has a quarter of the area."
    )
    layout = {
        "xaxis": hidden,
        "yaxis": hidden | {"scaleanchor": "x"},
        "showlegend": False,
        "meta": {"x": "x1", "y": "x2"},
    }
    return Chart("Where x′ falls", sentence, traces, layout)


def exploitation(steps: Steps) -> Chart:
    shares, half = steps.exploits.mean(axis=1), len(steps.x) // 2
    sentence = (
        f"{format_percent(shares[:half].mean())} of moves exploit in the first half, {format_percent(shares[half:].mean())} in the "
        "second; the rest explore."
    )
    filled = {"fill": "tozeroy", "fillcolor": translucent(series_colour(2), 0.15)}
    traces = [line(np.arange(1, len(shares) + 1), shares, "exploitation", series_colour(2), **filled)]
    layout = {"xaxis": axis("iteration"), "yaxis": draw.share_axis("share of moves"), "showlegend": False}
    return Chart("Exploitation", sentence, traces, layout)
