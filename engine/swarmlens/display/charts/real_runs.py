"""The first of the runs that a verdict counts, played side by side in their first two coordinates.

In the whole search space, a swarm that stalls near the optimum looks as if it had arrived. So each panel also gives the
error in all coordinates, and has a close-up of the optimum. `assets/canvas.js` paints both from the `meta` attributes.
"""

from collections.abc import Sequence

import numpy as np

from swarmlens.analysis.swarms.real_runs import RealRuns, RunFilm, in_plane
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_number, join_words, pluralise
from swarmlens.display.charts.elements import GREY, Chart, Layout, Trace, dots, line, series_colour
from swarmlens.display.charts.panels import Panel
from swarmlens.display.charts.swarms import panel_axes, reach_for, rounded_positions, star, swarm_dots, swarm_layout
from swarmlens.problems.problem import Problem

_ZOOMS = (2, 5, 10, 20, 50, 100, 200, 500, 1_000, 2_000, 5_000)
_MAX_ZOOMED_OFFSET = 0.16  # as a share of the box's side: so far from its middle, a point is still in the close-up
_POSITION_DIGITS = 6  # enough for the highest zoom
_ORIGIN_SIZE = 12  # pixels
_READOUT_HEIGHT = 17  # pixels


def real_runs_chart(runs: RealRuns, names: Sequence[str], short_names: Sequence[str]) -> Chart:
    """Draw run 1 of each side. The `names` head the panels, and the `short_names` are used in the sentence."""
    problem = runs.problem
    box = _box(problem)
    traces = []
    for index, film in enumerate(runs.films):
        short_name = short_names[index]
        traces.append(swarm_dots(index, film.positions, names[index], box, _POSITION_DIGITS))
        traces.append(_trail(index, film, f"{short_name}, best so far", problem))
        if _shows_origin(problem):
            origin_name = f"the origin ({short_name})"
            traces.append(
                dots([0], [0], origin_name, GREY, _ORIGIN_SIZE, "cross", meta={"mark": "✚"}, **panel_axes(index))
            )
        if problem.optimum is not None:
            traces.append(star(index, in_plane(problem.optimum), f"the optimum ({short_name})"))

    zooms = _zooms(runs)
    sentence = f"{_describe_results(runs, short_names)} {_describe_picture(problem, has_close_up=any(zooms))}"
    return Chart(f"Run 1 on {problem.title}", sentence, traces, _layout(runs, names, zooms))


def _box(problem: Problem) -> Floats:
    """Return the corners of the search space in the plane. A problem with one coordinate is a line across a square."""
    box = in_plane(np.array([problem.low, problem.high]))
    if problem.dimension == 1:
        box[:, 1] = np.ptp(box[:, 0]) * np.array([-0.5, 0.5])
    return box


def _has_optimum_at_origin(problem: Problem) -> bool:
    """Say whether the optimum is known, and is zero in every coordinate."""
    return problem.optimum is not None and not problem.optimum.any()


def _shows_origin(problem: Problem) -> bool:
    """Say whether the origin gets a mark of its own, which it does if it is in the picture and is not the optimum."""
    if _has_optimum_at_origin(problem):
        return False
    lower_corner, upper_corner = _box(problem)
    return bool(np.all((lower_corner <= 0) & (upper_corner >= 0)))


def _measure(problem: Problem) -> str:
    """Return the noun for a run's result. There is no error without a target."""
    return "best value" if problem.target is None else "error"


def _format_result(result: float, problem: Problem) -> str:
    """Write an error, or a best value, which needs more digits. Infinity means that no point had a usable value."""
    if result == np.inf:
        return "none"
    return format_number(result, 6 if problem.target is None else 3)


def _trail(panel_index: int, film: RunFilm, name: str, problem: Problem) -> Trace:
    """Draw the path of the best point so far, with a readout of its error for each frame."""
    x, y = rounded_positions(film.best_points, _box(problem), _POSITION_DIGITS).T
    readouts = [f"{_measure(problem)}: {_format_result(error, problem)}" for error in film.errors]
    meta = {"trail": True, "readouts": readouts}
    return line(x, y, name, series_colour(panel_index), 2, meta=meta, **panel_axes(panel_index))


def _zooms(runs: RealRuns) -> list[int]:
    """Return the zoom of the close-up for each frame, or 0 where there is none.

    It is the highest zoom that keeps the best points of all sides in view from that frame on, so it never goes back.
    """
    offsets = np.zeros(len(runs.evaluations))  # of the furthest best point, as a share of the box's side
    if runs.problem.optimum is None:
        return [0] * len(offsets)
    sides = np.ptp(_box(runs.problem), axis=0)
    for film in runs.films:
        own_offsets = (np.abs(film.best_points - in_plane(runs.problem.optimum)) / sides).max(axis=1)
        frames_after_end = len(offsets) - len(own_offsets)
        offsets = np.maximum(offsets, np.pad(own_offsets, (0, frames_after_end), mode="edge"))

    zooms = []
    for frame in range(len(offsets)):
        furthest = offsets[frame:].max()
        zooms.append(max((zoom for zoom in _ZOOMS if furthest <= _MAX_ZOOMED_OFFSET / zoom), default=0))
    return zooms


def _layout(runs: RealRuns, names: Sequence[str], zooms: list[int]) -> Layout:
    """Lay out the panels with room for their readouts, and tell the browser about the frames and the close-up."""
    problem = runs.problem
    box = _box(problem)
    layout = swarm_layout(names, reach_for([film.positions for film in runs.films], box), box)
    layout["margin"]["t"] += _READOUT_HEIGHT
    for heading in layout["annotations"]:
        heading["yshift"] = _READOUT_HEIGHT

    layout["meta"]["frames"] = [pluralise(count, "evaluation") for count in runs.evaluations.tolist()]
    if problem.optimum is not None:
        layout["meta"]["closeUp"] = {"centre": in_plane(problem.optimum).tolist(), "zooms": zooms}
    if problem.dimension == 1:
        layout["meta"]["y"] = ""
        for index in range(len(names)):
            panel = Panel.at(index)
            layout[panel.x_key]["showticklabels"] = True
            layout[panel.y_key]["showticklabels"] = False
    return layout


def _describe_results(runs: RealRuns, names: Sequence[str]) -> str:
    """Give each run's result in the last frame, and say if the runs go on after it."""
    problem = runs.problem
    results = []
    for film, name in zip(runs.films, names, strict=True):
        results.append(f"{_format_result(film.errors[-1], problem)} for {name}")
    finding = f"the {_measure(problem)} is {join_words(results)}"
    if all(film.is_whole for film in runs.films):
        return f"At the end of run 1, {finding}; other runs may differ."
    shown = pluralise(int(runs.evaluations[-1]), "evaluation")
    return f"Run 1 is too long to show whole. After {shown}, {finding}."


def _describe_picture(problem: Problem, has_close_up: bool) -> str:
    """Say which coordinates are hidden, and explain the marks that are drawn."""
    sentences = []
    hidden = problem.dimension - 2
    if problem.dimension == 1:
        sentences.append("The only coordinate runs from left to right.")
    elif hidden == 1:
        sentences.append("You see x1 and x2; x3 is hidden, but counts too.")
    elif hidden > 1:
        sentences.append(f"You see x1 and x2; the other {hidden:,} coordinates are hidden, but count too.")

    marks = []
    if _has_optimum_at_origin(problem):
        marks.append("★ is the optimum, at the origin")
    elif problem.optimum is not None:
        marks.append("★ is the optimum")
    if _shows_origin(problem):
        marks.append("✚ is the origin")
    if has_close_up:
        marks.append("◯ is the best point, in a zoom on ★")
    else:
        marks.append("the line follows the best point")
    key = "; ".join(marks)
    sentences.append(f"{key[0].upper()}{key[1:]}.")
    return " ".join(sentences)
