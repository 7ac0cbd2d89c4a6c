"""The Lab's two swarms, on Flat or over the problem's contours."""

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

LEAST = 376  # pixels, which leave each square at least 240


def show_swarms(where: str, recipes: Sequence[Recipe], names: Sequence[str], below: int, moving: bool) -> None:
    try:
        shown = [(tracing.on_flat if where == "flat" else in_two_dimensions)(recipe) for recipe in recipes]
    except InputError as why_not:
        return show.finding("Flat can always be shown.", str(why_not))

    def draw() -> Chart:
        given = [(recipe, session().attachments(recipe)) for recipe in shown]
        with st.spinner(COMPILING_MESSAGE, show_time=True):
            cameras = [tracing.Recorder(*each) for each in given]
            if where == "problem":
                films, trails = zip(*(camera.film() for camera in cameras), strict=True)
                return swarms.swarms_on_landscape(landscape(shown[0]), films, trails, names, list(SIDE_PREFIXES))
            return swarms.swarms_on_flat(cameras, names, [_shares(*each) for each in given], list(SIDE_PREFIXES))

    try:
        chart = session().memo("swarms", (where, tuple(shown), tuple(names)), draw)
    except InputError as failure:
        return show.error(str(failure))
    show.chart(chart, LEAST, below, key="swarms", revision=hash(tuple(shown)), animate=moving)


def _shares(recipe: Recipe, attachments: Attachments) -> PositionShares:
    """They are the optimiser's and not the seed's, so a class shares one survey."""
    recipe = recipe.replace(seed=1)
    return PositionSurvey(recipe, attachments).shares if attachments.bits else _common_shares(recipe)


@lru_cache(256)
def _common_shares(recipe: Recipe) -> PositionShares:
    return PositionSurvey(recipe, offered.attachments(recipe)).shares
