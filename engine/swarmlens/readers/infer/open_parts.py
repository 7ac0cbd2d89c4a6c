"""Settling labels and headings of no known kind: by elimination, by the default for one plain table, or by asking."""

import itertools
from typing import NamedTuple

from swarmlens.base.errors import quote_value
from swarmlens.base.wording import join_words
from swarmlens.readers import numbers, vocabulary
from swarmlens.readers.hints import Hints, fold
from swarmlens.readers.infer import patterns
from swarmlens.readers.infer.columns import label_the_rows
from swarmlens.readers.infer.headings import has_numbers_for_names
from swarmlens.readers.infer.layout import PROBLEM_ROLES, Evidence, Layout, Part
from swarmlens.readers.questions import Ambiguous, Answer, answers_for
from swarmlens.readers.table.grid import NUMBER

_MAX_PARTS_IN_QUESTION = 2
_MAX_BARE_ALGORITHMS = 10  # more columns without names are seldom algorithms


class Surroundings(NamedTuple):
    """What is known of a family from outside its tables."""

    path_roles: frozenset[str]  # those that its paths give
    is_only_table: bool


def settle_what_the_table_shows(layout: Layout, hints: Hints) -> None:
    """Settle what needs no look at the paths: several columns of algorithms, instances, and rows of printed means."""
    _choose_algorithm_column(layout, hints)
    _find_problems_by_target(layout)
    table = layout.table
    has_labels = layout.open_labels or layout.having("algorithm", "problem", "instance", "seed", "step")
    rows_are_open = not (has_labels or layout.rows.role or layout.runs_are_vouched_for)
    has_settings = len(layout.results) == 1 and any(_may_be_a_setting(layout, column) for column in layout.unused)
    if (
        rows_are_open
        and not has_settings
        and has_printed_means(layout)
        and any(len(rows) > 1 for rows in layout.groups())
    ):
        label_the_rows(layout, "problem", Evidence.NUMBERS)  # a paper prints one mean for each problem
    if hints.problem_columns:
        return
    headings_are_problems = any(level.role == "problem" for level in layout.headings)
    for column in layout.having(*PROBLEM_ROLES):
        part = layout.columns[column]
        if part.is_stated or column not in layout.numeric:
            continue
        if part.role == "instance" and (layout.having("problem") or headings_are_problems):
            part.decide("instances", Evidence.HEADING)  # a problem's instances are its runs
        elif headings_are_problems and table.distinct(column) == 1:
            part.decide("other", Evidence.NUMBERS)


def _may_be_a_setting(layout: Layout, column: int) -> bool:
    """Say whether an unknown column varies and stands before the results, so that it may tell what each row is."""
    return layout.columns[column].role is None and column < layout.results[0] and layout.table.distinct(column) > 1


def _find_problems_by_target(layout: Layout) -> None:
    """Take the only column of unknown labels for the problem, if the optimum differs from label to label."""
    table = layout.table
    target = layout.one("target")
    if target is None or len(layout.open_labels) != 1 or layout.names(*PROBLEM_ROLES):
        return
    (label,) = layout.open_labels
    if table.distinct(target) > 1 and table.distinct(label, target) == table.distinct(label):
        layout.columns[label].decide("problem", Evidence.NUMBERS)


def _choose_algorithm_column(layout: Layout, hints: Hints) -> None:
    """Of several columns that may name the algorithm, keep the one that varies. Ask if several do."""
    table = layout.table
    columns = layout.having("algorithm")
    if len(columns) < 2 or any(layout.columns[column].is_stated for column in columns):
        return
    varying = [column for column in columns if table.distinct(column) > 1] or columns[:1]
    if len(varying) > 1:
        answers = answers_for("algorithm_column", [*map(table.name, varying), table.spell(varying)])
        for algorithm, problem in itertools.permutations(varying[:2]):
            roles = f"{layout.columns[algorithm].name}=algorithm,{layout.columns[problem].name}=problem"
            answers.append(Answer("roles", hints.with_roles(roles)))
        raise Ambiguous(f"In {table.where}, several columns may name the algorithm", answers)
    for column in columns:
        if column not in varying:
            layout.columns[column].decide("other", Evidence.NUMBERS)


def has_printed_means(layout: Layout) -> bool:
    """Say whether the first results are means with something beside them, such as a standard deviation."""
    grid = layout.table.grid
    for column in layout.results:
        if layout.companions.get(column) or grid.beside[0, column]:
            return True
        printed = grid.kinds[0, column] == NUMBER and numbers.printed(grid.text[0, column], grid.mark)
        if printed and not printed.footnote:
            return True
    return False


def settle_single_headings(layouts: list[Layout]) -> None:
    """Judge the unknown heading of a table's only column of results. It names what is measured, or whose results."""
    single = [layout for layout in layouts if len(layout.results) == 1 and layout.headings[0].role is None]
    is_shared = len({fold(layout.headings[0].texts[0]) for layout in single}) == 1
    is_shared = is_shared and sum(len(layout.tables) for layout in single) > 1
    for layout in single:
        level = layout.headings[0]
        first_table = layout.tables[0]
        has_repeated_labels = any(first_table.distinct(column) < len(first_table) for column in layout.open_labels)
        is_quantity = vocabulary.quantities_in(level.texts[0]) == {fold(level.texts[0])}
        if layout.names("algorithm") or has_repeated_labels or is_shared or is_quantity:
            level.decide("metric", Evidence.ELIMINATION)
        elif all(fold(level.texts[0]) in fold(" ".join(table.place)) for table in layout.tables) and len(layouts) > 1:
            level.decide("ignore", Evidence.ELIMINATION)  # the path says the same


def settle_open_parts(layout: Layout, around: Surroundings, hints: Hints) -> None:
    """Give every open label and heading a role, or ask."""

    def knows(*roles: str) -> bool:
        return layout.names(*roles) or bool(around.path_roles & set(roles))

    if not knows("algorithm"):
        _find_the_algorithms(layout, around)
    for level in _open_headings(layout):
        if len(set(level.texts)) == 1 and knows("algorithm") and len(layout.tables) > 1 and knows(*PROBLEM_ROLES):
            level.decide("metric", Evidence.ELIMINATION)

    labels = layout.open_labels
    headings_are_names = not all(has_numbers_for_names(layout, level) for level in _open_headings(layout))
    algorithms_are_apart = knows("algorithm") and not layout.having("algorithm")  # the rows do not name them
    if len(labels) == 1 and algorithms_are_apart and not knows("problem", "instance") and not headings_are_names:
        if _is_recurring_label(layout, labels[0]):
            layout.columns[labels[0]].decide("problem", Evidence.ELIMINATION)
        elif len(layout.tables) > 1:
            layout.columns[labels[0]].decide("other", Evidence.NUMBERS)  # each run has a name of its own

    for level in _open_headings(layout):
        if knows("algorithm") and not layout.open_labels and _are_numbered_runs(layout, level, knows(*PROBLEM_ROLES)):
            level.decide("run", Evidence.ELIMINATION)
    if layout.open_labels or _open_headings(layout):
        raise _question(layout, knows("algorithm"), hints)


def _open_headings(layout: Layout) -> list[Part]:
    return [level for level in layout.headings if level.role is None]


def _find_the_algorithms(layout: Layout, around: Surroundings) -> None:
    """Let the only part that can name the algorithms do so. In one plain table, the columns do."""
    labels = layout.open_labels
    levels = _open_headings(layout)
    named_levels = [level for level in levels if not has_numbers_for_names(layout, level)]
    table = layout.table

    has_a_row_each = len(labels) == 1 and table.distinct(*labels) == len(table)

    if has_a_row_each and len(levels) == 1 and around.is_only_table and table.names and not _count_in_ones(levels[0]):
        levels[0].decide("algorithm", Evidence.DEFAULT)
    elif len(labels) == 1 and not named_levels:
        if levels and patterns.differ_in_scale(table.grid.values[:, layout.results]):
            return  # the columns are then no runs of the rows, and the labels may be anything
        is_one_value_each = has_a_row_each and len(layout.results) == 1  # these might as well be runs or problems
        if not is_one_value_each or has_printed_means(layout) or layout.names(*PROBLEM_ROLES):
            layout.columns[labels[0]].decide("algorithm", Evidence.ELIMINATION)
    elif not labels and len(levels) == 1 and (table.names or _may_be_bare_algorithms(layout)):
        levels[0].decide("algorithm", Evidence.DEFAULT if around.is_only_table else Evidence.ELIMINATION)


def _may_be_bare_algorithms(layout: Layout) -> bool:
    """Say whether columns without names are plausibly algorithms: they are few, and are no curves."""
    are_few = len(layout.results) <= min(len(layout.tables[0]), _MAX_BARE_ALGORITHMS)
    return are_few and not patterns.fall_like_curves(layout.sequences(layout.groups()))


def _count_in_ones(level: Part) -> bool:
    return all(map(str.isdecimal, level.texts)) and patterns.are_numbered(map(float, level.texts))


def _is_recurring_label(layout: Layout, column: int) -> bool:
    """Say whether each label has the results of several algorithms, as a problem does."""
    return layout.table.distinct(column) < len(layout.table) or layout.names("algorithm")


def _are_numbered_runs(layout: Layout, level: Part, knows_problem: bool) -> bool:
    """Say whether columns without names, or numbered 1, 2, 3, can only be the runs of each row or of each step."""
    if layout.table.names and not _count_in_ones(level):
        return False
    groups = layout.groups()
    has_one_row_each = all(len(rows) == 1 for rows in groups)
    are_steps = layout.rows.role == "step" or patterns.fall_like_curves(layout.sequences(groups))
    return (has_one_row_each or are_steps) and (knows_problem or bool(layout.having("algorithm")))


def _question(layout: Layout, has_algorithm: bool, hints: Hints) -> Ambiguous:
    """Return the question about the first few open parts, with an answer for each set of roles that they can have."""
    table = layout.table
    choices: dict[Part, list[str]] = {}
    examples = []
    pooled = "run" if layout.rows.role == "step" else "ignore"
    likeliest = ["problem", "algorithm"] if has_algorithm else ["algorithm", "problem"]
    for column in layout.open_labels:
        choices[layout.columns[column]] = [*likeliest, pooled]
        examples.append(f"the column with {quote_value(table.labels(column)[0])}")
    metrics = _metrics_to_offer(layout, has_algorithm, hints) if layout.headings[0].role is None else []
    are_measures = sum(vocabulary.is_measure(table.name(column)) for column in layout.results) > 1
    if metrics and are_measures and has_algorithm:  # a cost and a time are neither two problems nor two runs
        return Ambiguous(f"In {table.where}, several columns may hold the results", metrics)
    for level in _open_headings(layout):
        choices[level] = list(likeliest)
        if len(layout.headings) == 1 or any(sign.isdecimal() for sign in "".join(level.texts)):
            choices[level].append("run")  # one of two words in a heading is a run only if it has a number
        if len(layout.results) == 1 or len(layout.headings) > 1:
            choices[level].append("metric" if len(set(level.texts)) > 1 else "ignore")
        if has_numbers_for_names(layout, level) and not layout.names("step"):
            choices[level].append("step")
        examples.append(f"headings such as {quote_value(level.texts[0])}" if table.names else "the columns")

    parts = list(choices)[:_MAX_PARTS_IN_QUESTION]
    may_find_algorithm_later = has_algorithm or len(choices) > len(parts) or not table.names
    readings = itertools.product(*(choices[part] for part in parts))
    readings_left = [roles for roles in readings if may_find_algorithm_later or "algorithm" in roles or len(parts) == 1]
    # The likeliest come first: two parts seldom have the same role, and names seldom stand for runs.
    readings_left.sort(key=lambda roles: (-len(set(roles)), "run" in roles or "ignore" in roles))

    answers = []
    for roles in readings_left:
        items = [f"{part.name}={role}" for part, role in zip(parts, roles, strict=True)]
        if "algorithm" in roles:  # a stated algorithm column would replace those that were found
            items += [f"{layout.columns[column].name}=algorithm" for column in layout.having("algorithm")]
        answers.append(Answer("roles", hints.with_roles(",".join(items))))
    if not table.names and not has_algorithm and not layout.open_labels:
        for role in ("run", "problem"):
            answers.append(Answer("roles", hints.with_roles(f"rows=algorithm,columns={role}")))
    if layout.headings[0] in choices:
        answers += metrics
    return Ambiguous(f"In {table.where}, it is not clear how to read {join_words(examples[: len(parts)])}", answers)


def _metrics_to_offer(layout: Layout, has_algorithm: bool, hints: Hints) -> list[Answer]:
    """Return an answer for each column that may be the metric. A constant or a standard deviation is none."""
    table = layout.table
    may_be_metrics = has_algorithm or layout.open_labels or len(layout.headings) > 1
    if table.groups or len(layout.results) < 2 or hints.metric or not may_be_metrics:
        return []
    names = [table.name(column) for column in layout.results if table.distinct(column) > 1]
    return answers_for("metric", [name for name in names if vocabulary.statistic_in(name)[0] != "sd"])
