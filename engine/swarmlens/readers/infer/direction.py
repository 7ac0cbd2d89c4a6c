"""What a table's captions, sheet and file name say about its metric: whether higher is better, or it is an error."""

import re
from itertools import pairwise
from pathlib import PurePosixPath

import numpy as np

from swarmlens.analysis.samples.preconditions import higher_is_better, is_error_metric
from swarmlens.base.errors import quote_value
from swarmlens.readers.series import Mention
from swarmlens.readers.table.table import Table

_SAYS_HIGHER = re.compile(r"(?i)↑|\b(higher|larger|greater|bigger)( values?)? (is|are|the) better|\bmaximi[sz]")
_SAYS_LOWER = re.compile(r"(?i)↓|\b(lower|smaller)( values?)? (is|are|the) better|\bminimi[sz]")
_LOWER_WORDS = (
    r"errors?|err|loss(es)?|costs?|i?gd|igdplus|gap|regret|distance|epsilon|r?mse|mae|sse|makespan|cmax|tardiness|time"
    r"|runtime|seconds|deviation|rpd|penalty|violations?|evaluations?|fmin"
)


def find_mention(table: Table) -> Mention:
    """Look for the metric's name wherever a table has words outside its columns of results."""
    path = PurePosixPath(table.place.path)
    places = [("the title", caption) for caption in table.captions]
    places += [("the corner", table.heading(0))] if table.names and not table.is_numeric(0) else []
    places += [("the sheet's name", table.place.sheet), ("the file's name", path.stem)]
    if len(_words(path.parent.name)) == 1:  # a longer name of a folder may speak of anything
        places.append(("the folder's name", path.parent.name))

    for where, text in places:  # the nearest one that names a metric counts
        words = _words(text)
        higher = _SAYS_HIGHER.search(text)
        higher_word = higher[0] if higher else _word_for_higher(words)
        says_lower = names_lower_metric(text)
        if higher_word:
            is_sure = not says_lower and ("acc" not in higher_word.lower() or _are_shares(table))
            return Mention(f"{where} says {quote_value(higher_word)}", higher_is_sure=is_sure)
        if says_lower:
            return Mention(lower=True, is_error=is_error_metric(" ".join(words)))
    return Mention()


def names_lower_metric(text: str) -> bool:
    """Say whether a text calls lower values better, or names a metric whose lower values are."""
    return bool(_SAYS_LOWER.search(text)) or any(re.fullmatch(_LOWER_WORDS, word.lower()) for word in _words(text))


def _words(text: str) -> list[str]:
    """Return the words of a text. A capital letter after a small one begins a new word, as in MedianHV."""
    return re.findall(r"[A-Za-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))


def _word_for_higher(words: list[str]) -> str | None:
    """Return a word, or a pair of words, that names a metric whose higher values are better."""
    pairs = [f"{first} {second}" for first, second in pairwise(words)]
    return next((name for name in (*words, *pairs) if higher_is_better(name)), None)


def _are_shares(table: Table) -> bool:
    """Say whether the results may be shares or percentages. In optimisation, "accuracy" often means an error."""
    values = table.grid.values[:, -1]
    values = values[np.isfinite(values)]
    return bool(len(values) and values.min() >= 0 and values.max() <= 100 and np.median(values) >= 0.1)
