"""The Lab's moving picture of its two swarms.

There are three views. Flat is a square in which every point is equally good, so any place that a swarm favours shows a
bias of its optimiser. "This problem" shows the contours of a two-dimensional version of the Lab's problem. "Real runs"
shows the first of the very runs that the verdict counts.
"""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from swarmlens.analysis.swarms.landscape import in_two_dimensions, landscape
from swarmlens.analysis.swarms.positions import PositionShares, PositionSurvey
from swarmlens.analysis.swarms.real_runs import film_first_runs
from swarmlens.base.errors import InputError
from swarmlens.display.charts import swarms
from swarmlens.display.charts.elements import Chart
from swarmlens.display.charts.real_runs import real_runs_chart
from swarmlens.recipes.attachments import Attachments
from swarmlens.recipes.recipe import Recipe
from swarmlens.running import tracing
from swarmlens.running.setup import Setup
from swarmlens.server import offered
from ui import show
from ui.controls.recipes import SIDE_PREFIXES
from ui.views.live import COMPILING_MESSAGE
from ui.visitor.session import session

_MIN_HEIGHT = 376  # pixels, which leave at least 240 for each swarm's square


def show_swarms(where: str, recipes: Sequence[Recipe], names: Sequence[str], room_below: int, animate: bool) -> None:
    """Show a swarm for each recipe, under its name. `where` is "flat", "problem" or "runs".

    The picture leaves `room_below` pixels free at the foot of the window. Without `animate`, it stands still.
    """
    try:
        filmed_recipes = tuple(_filmed_recipe(where, recipe) for recipe in recipes)
    except InputError as refusal:
        show.finding("Choose Real runs or Flat instead.", lead=str(refusal))
        return

    dimension = recipes[0].definition.dimension
    key = (where, filmed_recipes, tuple(names), dimension)
    try:
        chart = session().memo("swarms", key, lambda: _swarms_chart(where, filmed_recipes, names, dimension))
    except InputError as failure:
        show.error(failure)
        return
    show.chart(chart, _MIN_HEIGHT, room_below, key="swarms", revision=hash(filmed_recipes), animate=animate)


def _filmed_recipe(where: str, recipe: Recipe) -> Recipe:
    """Return the recipe whose first run a view shows for one of the Lab's sides."""
    if where == "flat":
        return tracing.flat_film_recipe(recipe)
    if where == "problem":
        return in_two_dimensions(recipe)
    return recipe.replace(runs=1)  # run 1 is the same however many follow it


def _swarms_chart(where: str, recipes: Sequence[Recipe], names: Sequence[str], real_dimension: int) -> Chart:
    """Record a run of each of these filmed recipes, and return the chart that plays them."""
    attachments = [session().attachments(recipe) for recipe in recipes]
    short_names = list(SIDE_PREFIXES)
    with st.spinner(COMPILING_MESSAGE, show_time=True):
        if where == "runs":
            setups = list(map(Setup, recipes, attachments))
            return real_runs_chart(film_first_runs(setups), names, short_names)
        recorders = list(map(tracing.Recorder, recipes, attachments))
        if where == "problem":
            films, trails = zip(*(recorder.film() for recorder in recorders), strict=True)
            return swarms.swarms_on_landscape(landscape(recipes[0]), films, trails, names, short_names, real_dimension)
        shares = list(map(_position_shares, recipes, attachments))
        return swarms.swarms_on_flat(recorders, names, shares, short_names)


def _position_shares(recipe: Recipe, attachments: Attachments) -> PositionShares:
    """Return what shares of its time an optimiser spends in the parts of Flat, such as the centre and the boundary.

    They describe the optimiser and not the seed, so all visitors share one survey, unless it uses a visitor's bit file.
    """
    recipe = recipe.replace(seed=1)
    if attachments.bits:
        return PositionSurvey(recipe, attachments).shares
    return _cached_position_shares(recipe)


@lru_cache(maxsize=256)
def _cached_position_shares(recipe: Recipe) -> PositionShares:
    return PositionSurvey(recipe, offered.attachments(recipe)).shares
