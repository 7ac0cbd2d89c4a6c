"""A comparison's charts as Plotly figures, and its numbers as frames. Each is made when it is first asked for."""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from typing import Any, TypeVar

import pandas as pd
from plotly import graph_objects

from swarmlens.analysis.many_problems.suite_comparison import SuiteComparison
from swarmlens.analysis.one_problem.race import Race
from swarmlens.base.errors import InputError
from swarmlens.display.charts import anytime, single_problem, sweep
from swarmlens.display.charts.elements import Chart, plotly_text
from swarmlens.display.charts.ranks import rank_diagram
from swarmlens.recipes.labels import phrases
from swarmlens.results.runs import Runs
from swarmlens.stats.estimates import sd
from swarmlens.studies.plan import Plan

T = TypeVar("T")


class OnDemand(Mapping[str, T]):
    def __init__(self, makers: Mapping[str, Callable[[], T]]) -> None:
        self._makers, self._made = makers, dict[str, T]()

    def __getitem__(self, name: str) -> T:
        if name not in self._makers:
            raise KeyError(f"These results have no {name!r}, only {', '.join(self._makers) or 'none'}.")
        if name not in self._made:
            self._made[name] = self._makers[name]()
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __repr__(self) -> str:
        return f"<made on demand: {', '.join(self._makers)}>"


class Figure(graph_objects.Figure):  # type: ignore[misc]
    def to_image(self, *arguments: Any, **options: Any) -> Any:
        _need_kaleido()
        return super().to_image(*arguments, **options)

    def write_image(self, *arguments: Any, **options: Any) -> Any:
        _need_kaleido()
        return super().write_image(*arguments, **options)


def _need_kaleido() -> None:
    if not find_spec("kaleido"):
        raise InputError(
            "PDF and PNG files need kaleido: install swarmlens with its extra, [images]. write_html works without it."
        )


def _figure(make: Callable[[], Chart]) -> Figure:
    """Its title and its sentence are in `layout.meta`, for a caption."""
    chart = make()
    figure = Figure(json.loads(chart.json))
    size = {
        "width": 1000 if "grid" in chart.layout else 640,
        "height": max(chart.height, 400 * ("height" not in chart.layout.get("meta", {}))),
    }
    figure.update_layout(
        paper_bgcolor="white", plot_bgcolor="white", meta={"title": chart.title, "caption": chart.sentence}, **size
    )
    return figure


def figures(suite: SuiteComparison, plan: Plan | None, all_runs: Sequence[Runs]) -> OnDemand[Figure]:
    makers = dict[str, Callable[[], Chart]](ranks=partial(rank_diagram, suite)) if suite.is_rankable else {}
    if suite.only_comparison_of_runs:
        makers |= single_problem.chart_makers(suite.only_comparison_of_runs)
    makers |= anytime.chart_makers(suite)
    by_recipe = {runs.recipe.replace(runs=1): runs for runs in all_runs}
    if plan and all(cell.recipe.replace(runs=1) in by_recipe for cell in plan.cells):
        race = cache(
            lambda: Race(
                [cell.name for cell in plan.cells], [by_recipe[cell.recipe.replace(runs=1)] for cell in plan.cells]
            )
        )
        facets = min(math.prod(map(len, list(plan.axes.values())[2:])), sweep.MAX_FACETS)
        for at in range(facets):
            makers["heat_map" + f"_{at + 1}" * bool(at)] = partial(_heat_map, plan, race, at)
    return OnDemand({name: partial(_figure, make) for name, make in makers.items()})


def _heat_map(plan: Plan, race: Callable[[], Race], facet: int) -> Chart:
    """Of the success rate, unless no run has succeeded. Only its title tells one map from another."""
    chart = sweep.sweep_charts(
        plan, race(), "success" if any(side.success_count for side in race().sides) else "median"
    )[facet]
    title = {"text": plotly_text(chart.title), "font": {"size": 14}, "automargin": True}
    return replace(chart, layout=chart.layout | {"title": title})


def tables(suite: SuiteComparison) -> OnDemand[pd.DataFrame]:
    makers: dict[str, Callable[[], pd.DataFrame]] = {"summary": partial(_summary, suite)}
    if suite.is_rankable:
        makers["ranks"] = lambda: pd.DataFrame({"algorithm": suite.names, "mean_rank": suite.mean_ranks})
    if suite.anytime.timed_problems:
        makers["ert"] = lambda: _named(pd.DataFrame(list(suite.anytime.running_times())), suite)
        makers["ecdf"] = partial(_ecdf, suite)
    return OnDemand(makers)


def _named(table: pd.DataFrame, suite: SuiteComparison) -> pd.DataFrame:
    """The only problem needs no name in a verdict, but has one in a table if a recipe gives it."""
    own = (
        [each.runs.recipe for each in suite.only_comparison.samples if each.runs is not None]
        if suite.only_comparison
        else []
    )
    names = {phrases(recipe.replace(**recipe.any_instance))["problem"] for recipe in own}
    return table.replace({"problem": {"": names.pop()}}) if len(names) == 1 else table


def _summary(suite: SuiteComparison) -> pd.DataFrame:
    rows = [
        (
            side.name,
            problem,
            len(side),
            side.missing_count,
            side.mean_value,
            side.sample.printed.sd if side.sample.printed else sd(side.values),
            side.median.value,
            side.success_rate.value,
        )
        for problem, comparison in suite.problems.items()
        for side in comparison.sides
    ]
    columns = ["algorithm", "problem", "runs", "missing", "mean", "sd", "median", "success"]
    return _named(pd.DataFrame(rows, columns=columns), suite)


def _ecdf(suite: SuiteComparison) -> pd.DataFrame:
    found, budget = suite.anytime, suite.anytime.unit.replace(" ", "_")
    frames = [
        pd.DataFrame({"algorithm": name, budget: found.grid, **curve._asdict()})
        for name, curve in zip(found.names, found.curves, strict=True)
    ]
    return pd.concat(frames).dropna().reset_index(drop=True)
