"""The object that `swarmlens.examine` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from swarmlens.analysis.examining.result import ExaminationResult
from swarmlens.base.files import require_safe_output, write_text
from swarmlens.display.reports.examination import document, summary
from swarmlens.display.reports.examination_json import examination_to_dict
from swarmlens.display.reports.formats import writer_for
from swarmlens.display.reports.formats.html import to_notebook_html
from swarmlens.display.reports.formats.plain_text import to_text


@dataclass(frozen=True, eq=False, repr=False)
class Examination:
    """The result of `swarmlens.examine`: an optimiser's card, the verdict on a claim, or a table of several.

    Print it to read all of it as text. In a notebook it displays itself. Use `to_dict` for its figures, and `report`
    to write it to a file with its charts.

    Attributes
    ----------
    headline : str
        The conclusion, in a sentence or a few.

    Examples
    --------
    >>> import swarmlens
    >>> card = swarmlens.examine("gwo", only="origin")
    >>> "Does it depend on where zero is?" in str(card)
    True
    """

    _results: dict[str, ExaminationResult]  # by the names that the user gave the optimisers
    _rival_name: str | None  # of the optimiser that they are claimed to beat; None for cards

    @property
    def headline(self) -> str:
        """The conclusion, in a sentence or a few.

        Returns
        -------
        str
            For a card, the faults and biases that were found. For a claim, whether it holds and under which changes.
            For several optimisers, how many came out in each way. Crashes and lost runs always come first.

        Examples
        --------
        >>> import swarmlens
        >>> swarmlens.examine(["gwo", "de"], only="origin").headline
        'Of 2 optimisers, 1 has a bias and 1 shows no fault or bias.'
        """
        return summary(self._results)

    def to_dict(self) -> dict[str, Any]:
        """Return the findings as plain data, which is what ``swarmlens examine --json`` prints.

        Returns
        -------
        dict
            For one optimiser it has ``headline``, ``failure`` and ``lost_runs``. ``failure`` is None unless an
            optimiser could not be loaded, crashed or lost runs.

            A card adds ``checks``, with an entry for each check's key. An entry has the ``finding`` ("passed",
            "flagged" or "not checked"), the ``kind`` ("fault", "bias" or "trait"), a ``sentence``, its ``figures`` as
            numbers, the measured ``effects`` or the ``share`` of runs or points, and the check's ``question``,
            ``rule`` and ``advice``.

            A claim adds its ``outcome`` ("holds", "depends", "split", "not established", or None without a verdict),
            ``holds`` (whether it wins as given and loses nowhere), the names ``a`` and ``b``, ``effect`` (what the
            effects measure), ``conditions``, and ``left_out`` (why each other condition was not run). A condition has
            its ``name``, its ``winner`` or None, its ``effect``, its least corrected p-value ``holm_p``, in ``why``
            the criteria that decided, and in ``criteria`` the ``lead``, ``winner`` and ``holm_p`` of each.

            An estimate has a ``value``, and the ends ``low`` and ``high`` of its 95 % interval.

            For several optimisers it has ``headline``, and in ``optimisers`` such a dictionary for each name.

        Examples
        --------
        >>> import swarmlens
        >>> origin = swarmlens.examine("gwo", only="origin").to_dict()["checks"]["origin"]
        >>> origin["finding"]
        'flagged'
        >>> origin["effects"][0]["factor"]["low"] > 1_000
        True
        """
        return examination_to_dict(self._results, self._rival_name)

    def report(self, path: str | Path) -> None:
        """Write the examination to a file.

        Parameters
        ----------
        path : str or pathlib.Path
            The file to write. Its suffix chooses the format: ``.html``, ``.md`` or ``.tex``.

        Raises
        ------
        InputError
            If the suffix is none of these, or the file cannot be written.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import swarmlens
        >>> card = swarmlens.examine("gwo", only="origin")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "card.html")
        ...     card.report(path)
        ...     path.exists()
        True
        """
        path = Path(path)
        require_safe_output(path)
        write_document = writer_for(path)
        write_text(path, write_document(document(self._results)))

    def __repr__(self) -> str:
        return to_text(document(self._results).blocks)

    def _repr_html_(self) -> str:
        return to_notebook_html(document(self._results).blocks)
