"""What our own runs are called in a comparison, and which of them are runs of one algorithm on one problem."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from swarmlens.readers.hints import fold
from swarmlens.readers.series import Series, is_unnamed_frame
from swarmlens.recipes.labels import distinguishing_labels, phrases
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs


def name_own(series: list[Series]) -> list[Series]:
    """The user's names come first. Otherwise recipes tell them apart, and each task that two share is a problem."""
    series = _with_editions_apart(_pooled(series))
    own = {index: each.sample.runs.recipe for index, each in enumerate(series) if each.sample.runs is not None}
    if not own:
        return series
    tasks, problems = defaultdict(list), defaultdict(list)
    for index, recipe in own.items():
        tasks[series[index].problem or recipe.task_on_any_instance].append(index)
        problems[series[index].problem or recipe.problem_on_any_instance].append(index)
    if 1 < len(problems) < len(tasks) == len(own) and len({each.part for each in series}) > 1:
        tasks = problems  # suites with other budgets meet all the same, to be told so
    shares_a_task = len(tasks) < len(own)
    if len(problems) < len(tasks) and (len(problems) > 1 or shares_a_task) and _each_runs_once(own, problems.values()):
        tasks = problems  # so do those in one table, unless it is a sweep over budgets
    outside = {each.problem for index, each in enumerate(series) if index not in own}
    labelled = any(series[index].problem for index in own)
    apart = (
        len({recipe.problem_on_any_instance for recipe in own.values()}) > 1
        and len({each.part for each in series}) == 1
    )
    several = len(tasks) > 1 and (len(tasks) < len(own) or bool(outside) or labelled or apart)
    heats = {"": list(own)}  # those that meet on each problem
    if several or any(outside) or labelled:
        firsts = [_for_a_title(series[heat[0]].sample.runs) for heat in tasks.values()]
        titles = distinguishing_labels(firsts, ("problem", "budget", "tolerance", "threshold"), ["problem"])
        heats = {
            task if isinstance(task, str) else title: tasks[task] for task, title in zip(tasks, titles, strict=True)
        }
    named = list(series)
    for title, heat in heats.items():
        recipes = [own[index].replace(**own[index].any_instance) for index in heat]
        problem = next((name for name in outside if name and _is_called(recipes[0], title, name)), title)
        labels = [phrases(recipe)["optimiser"] for recipe in recipes]
        if len(recipes) > 1 and (tasks is not problems or len(set(labels)) < len(labels)):
            labels = distinguishing_labels(recipes, always=["optimiser"] if outside else [])
        all_names = [fold(name) for name in (*labels, *(each.sample.name for each in series))]
        for index, label in zip(heat, labels, strict=True):
            sample = series[index].sample
            is_unnamed = is_unnamed_frame(sample.name)
            if series[index].named and sum(series[other].sample.name == sample.name for other in heat) > 1:
                sample = replace(sample, name=f"{sample.name}, {label}")
            elif series[index].named or (sample.name and not several and not is_unnamed):
                sample = replace(sample, label=label)
            elif is_unnamed and not several and all_names.count(fold(label)) > 1:  # only its place tells it apart
                sample = replace(sample, name=f"{label} ({sample.name})")
            else:
                sample = replace(sample, name=label)
            instances = tuple(map(str, sample.runs.instances if sample.runs is not None else ()))
            named[index] = series[index]._replace(problem=problem, sample=replace(sample, instances=instances))
    return _with_editions_apart(named)  # again, for the runs that have only now got their names


def _with_editions_apart(series: list[Series]) -> list[Series]:
    """Add the edition to each name that stands for two of them, even if they ran on different problems."""
    editions = defaultdict(set)
    for each in series:
        editions[each.sample.name].add(_edition_of(each))

    renamed = []
    for each in series:
        name = each.sample.name
        edition = _edition_of(each)
        if name and edition and len(editions[name] - {None}) > 1:
            renamed.append(each._replace(sample=replace(each.sample, name=f"{name}, {edition} edition")))
        else:
            renamed.append(each)
    return renamed


def _edition_of(series: Series) -> str | None:
    """Return the edition of the optimiser that made these runs. None if it has only one, or if they are not ours."""
    runs = series.sample.runs
    if runs is None or "edition" not in runs.recipe.parameter_values:
        return None
    return runs.recipe.edition


def _each_runs_once(recipes: dict[int, Recipe], problems: Iterable[list[int]]) -> bool:
    """Say whether no optimiser has two recipes on one problem. A problem is given as the keys of its recipes."""
    return all(len({phrases(recipes[key])["optimiser"] for key in keys}) == len(keys) for keys in problems)


def _for_a_title(runs: Runs | None) -> Recipe:
    """A function that is the only instance keeps its name."""
    assert runs is not None
    return runs.recipe.replace(**runs.recipe.any_instance | ({} if runs.parts else {"function": runs.recipe.function}))


def _is_called(recipe: Recipe, title: str, name: str) -> bool:
    """Whether a file's name for a problem is one for this."""
    problem = recipe.definition
    numbered = problem.bbob_number and re.fullmatch(
        rf"f{problem.bbob_number}( .+)? {problem.dimension}D", name
    )  # as the logs spell it
    return bool(numbered) or fold(name) in (fold(title), recipe.problem, fold(re.sub(r" \d+D$", "", title)))


def _pooled(series: list[Series]) -> list[Series]:
    """Instances are runs of one problem. So are further seeds, where the user gave them one name."""
    groups = defaultdict[object, list[Series]](list)
    for index, each in enumerate(series):
        runs = each.sample.runs
        common = runs is not None and runs.recipe.replace(**runs.recipe.any_instance, seed=0, runs=1, problem_name=None)
        groups[(common, each.problem, each.named and each.sample.name) if common else index].append(each)
    found = []
    for group in groups.values():
        parts = [each.sample.runs for each in group if each.sample.runs is not None]
        instances = {(runs.recipe.instance, runs.recipe.instances) for runs in parts}
        seeded = {(runs.recipe.seed, runs.recipe.instance, runs.recipe.instances) for runs in parts}
        are_distinct = len(seeded if group[0].named else instances) == len(parts)
        if len(parts) > 1 and are_distinct and not _share_a_run(parts):
            runs, name = Runs.pooled(parts), group[0].sample.name * group[0].named
            if len({each.recipe.problem_name for each in parts}) > 1:
                runs = replace(runs, recipe=runs.recipe.replace(problem_name=None))
            group = [group[0]._replace(sample=replace(group[0].sample, name=name, values=runs.errors, runs=runs))]
        found += group
    return found


def _share_a_run(parts: list[Runs]) -> bool:
    """Say whether any run is in two of the parts, as in the files of a study before and after it gained instances."""
    if len({runs.recipe.seed for runs in parts}) == len(parts):
        return False
    identities = [
        (runs.recipe.seed, number, runs.recipe.instance_of(number))
        for runs in parts
        for number in range(1, len(runs) + 1)
    ]
    return len(set(identities)) < len(identities)
