"""The public function `swarmlens.examine`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from swarmlens.api.arguments import GivenRecipe, load_if_program, with_programs
from swarmlens.api.examination import Examination
from swarmlens.api.examiner import Examiner, PlacementOptions, Rival
from swarmlens.recipes.request import GivenOptimiser, GivenOptimisers, optimisers_by_name


def examine(
    optimiser: GivenOptimisers,
    against: GivenOptimiser | None = None,
    *,
    only: str | Iterable[str] | None = None,
    study: str | Path | None = None,
    recipe: GivenRecipe = None,
    bits_file: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    processes: int | None = None,
    timeout: float | None = None,
    **settings: Any,
) -> Examination:
    """Test an optimiser for faults and biases, or try the claim that it beats another.

    Alone, an optimiser gets a *card*: a list of checks, such as whether it does better when the optimum is at zero.
    Each check looks for a fault, a bias or a harmless trait, and comes out as "passed", "flagged" or "not checked".

    With `against`, the *claim* that it beats that rival is tried as given, and then again with one thing changed at a
    time. Its outcome is "holds", "depends", "split" or "not established".

    Parameters
    ----------
    optimiser : str, callable, list or dict
        The name of a built-in optimiser, such as "de", or your own function ``optimise(problem, rng)``. Give a list
        of them, or a dictionary of them by names of your choice, to get one report on all. A function that crashes or
        hangs is reported in the result, and does not stop the others.
    against : str or callable, optional
        The rival that `optimiser` is claimed to beat. Without it, the result is a card.
    only : str or iterable of str, optional
        The checks to make, as a list or separated by commas. The default is all of them.
        A card's checks are "repeats", "reported", "random_search", "origin", "centre", "diagonal", "budget", "bounds",
        "duplicates", "axes", "generator", "word_size" and "restarts".
        A claim's are "centre", "generic", "box", "axes", "confinement", "generator", "word_size", "budget",
        "tolerance" and "restarts".
    study : str or pathlib.Path, optional
        A file in which the runs are stored. A later call with the same file makes only the runs that are missing.
    recipe : Recipe, dict, str or pathlib.Path, optional
        Stored settings to start from, or the path of a file that holds them. `settings` override them.
    bits_file : str or pathlib.Path, optional
        A file of random bits, for the generator ``rng="q"``.
    workers : int, optional
        The number of threads to run on. Giving it also keeps your own Python code in this process.
    scheduler : str, optional
        The address of a Dask cluster to run on.
    processes : int, optional
        The number of processes to run on. Your own Python code gets one for each core, unless you give `workers` or
        `scheduler`.
    timeout : float, optional
        On processes, a run that makes no evaluation for this many seconds is given up. The default is 15, or longer
        if the problem is a Python function.
    **settings
        The settings of `swarmlens.run`, such as ``dimension``, ``budget``, ``runs``, ``seed``, or a built-in
        optimiser's parameters. Those of your own optimiser go in ``parameters``. The default is Sphere in 10 dimensions
        with 4,000 evaluations, and 20 runs a condition for a card or 30 for a claim. A claim on a problem that you name
        has that problem's own dimension and budget. On a card, most checks bring their own problem: only repeats,
        generator and word_size use the one that you name.

    Returns
    -------
    Examination
        Print it, read its ``headline``, get its figures with ``to_dict()``, or write it with ``report(path)``.

    Raises
    ------
    InputError
        If a name, a key in `only` or a setting is not valid.

    Examples
    --------
    The grey wolves do far better when the optimum is at zero, and their card shows it.

    >>> import swarmlens
    >>> card = swarmlens.examine("gwo", only="origin,centre")
    >>> checks = card.to_dict()["checks"]
    >>> checks["origin"]["finding"], checks["centre"]["finding"]
    ('flagged', 'passed')

    So they beat SPSO 2011 on such a problem, and lose once the box and the optimum are moved.

    >>> claim = swarmlens.examine("gwo", against="spso2011", only="box", optimum="centre")
    >>> [(row["name"], row["winner"]) for row in claim.to_dict()["conditions"]]
    [('as given', 'gwo'), ('box moved', 'spso2011')]

    Your own optimiser is a function. This one gives up after a single point.

    >>> def one_guess(problem, rng):
    ...     problem([rng.uniform(low, high) for low, high in problem.bounds])
    >>> swarmlens.examine(one_guess, only="budget", workers=1).to_dict()["checks"]["budget"]["finding"]
    'flagged'
    """
    rival = None
    if against is not None:
        rival_name, rival_optimiser = optimisers_by_name([load_if_program(against)]).popitem()
        rival = Rival(rival_name, rival_optimiser)
    examiner = Examiner(settings, recipe, bits_file, only, rival)
    options = PlacementOptions(workers=workers, processes=processes, timeout=timeout, scheduler=scheduler)
    return examiner.run(optimisers_by_name(with_programs(optimiser)), study, options)
