"""A progress bar on the standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar(total: int, about: str = "", done: int = 0) -> Iterator[Callable[[int], object]]:
    """Yields a function to call with the number of runs done. A short job, or one that fails at once, shows none."""
    with tqdm(
        total=total, desc=about, initial=done, unit="run", delay=0.5, mininterval=0.5, miniters=0, leave=False
    ) as bar:
        yield lambda now: bar.update(now - bar.n)
