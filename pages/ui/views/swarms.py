"""The Lab's moving picture of its two swarms.

They move either on Flat, a square in which every point is equally good, or over the contours of the Lab's own problem
in two dimensions. On Flat, any place that a swarm favours shows a bias of its optimiser.
"""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from swarmlens.analysis.swarms.landscape import in_two_dimensions, landscape
from swarmlens.analysis.swarms.positions import PositionShares, PositionSurvey
from swarmlens.base.errors import InputError
from swarmlens.display.charts import swarms
from swarmlens.display.charts.elements import Chart
from swarmlens.recipes.attachments import Attachments
from swarmlens.recipes.recipe import Recipe
from swarmlens.running import tracing
from swarmlens.server import offered
from ui import show
from ui.controls.recipes import SIDE_PREFIXES
from ui.views.live import COMPILING_MESSAGE
from ui.visitor.session import session

_MIN_HEIGHT = 376  # pixels, which leave at least 240 for each swarm's square


def show_swarms(where: str, recipes: Sequence[Recipe], names: Sequence[str], room_below: int, animate: bool) -> None:
    """Show a swarm for each recipe, under its name. `where` is "flat" or "problem".

    The picture leaves `room_below` pixels free at the foot of the window. Without `animate`, it stands still.
    """
    adapt_recipe = tracing.flat_film_recipe if where == "flat" else in_two_dimensions
    try:
        plane_recipes = tuple(adapt_recipe(recipe) for recipe in recipes)
    except InputError as refusal:
        show.finding("Flat can always be shown.", lead=str(refusal))
        return

    key = (where, plane_recipes, tuple(names))
    try:
        chart = session().memo("swarms", key, lambda: _swarms_chart(where, plane_recipes, names))
    except InputError as failure:
        show.error(failure)
        return
    show.chart(chart, _MIN_HEIGHT, room_below, key="swarms", revision=hash(plane_recipes), animate=animate)


def _swarms_chart(where: str, recipes: Sequence[Recipe], names: Sequence[str]) -> Chart:
    """Record a run of each of these two-dimensional recipes, and return the chart that plays them."""
    attachments = [session().attachments(recipe) for recipe in recipes]
    short_names = list(SIDE_PREFIXES)
    with st.spinner(COMPILING_MESSAGE, show_time=True):
        recorders = list(map(tracing.Recorder, recipes, attachments))
        if where == "problem":
            films, trails = zip(*(recorder.film() for recorder in recorders), strict=True)
            return swarms.swarms_on_landscape(landscape(recipes[0]), films, trails, names, short_names)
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
