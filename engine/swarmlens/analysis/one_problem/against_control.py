"""The words for a comparison with a control, on one problem or across several.

A *rival* is any algorithm but the control. Each rival is tested against the control alone, so nothing here may say
or suggest how two rivals compare.
"""

from dataclasses import dataclass, field

from swarmlens.base.wording import join_words


@dataclass
class AgainstControl:
    """The names of the rivals that were tested against the control, sorted by the outcome."""

    control: str
    better: list[str] = field(default_factory=list)
    worse: list[str] = field(default_factory=list)
    reversed: list[str] = field(default_factory=list)  # better on one criterion, and worse on another
    undecided: list[str] = field(default_factory=list)

    def sentences(self, by_success_alone: bool = False) -> list[str]:
        """Return a sentence for each outcome that occurs. The first can serve as the headline of a verdict."""
        is_better = "succeeds more often" if by_success_alone else "is better"
        are_better = "succeed more often" if by_success_alone else "are better"
        sentences = []
        if self.better:
            verb = is_better if len(self.better) == 1 else are_better
            sentences.append(f"{join_words(self.better)} {verb} than the control, {self.control}.")
        if self.worse:
            sentences.append(f"The control, {self.control}, {is_better} than {join_words(self.worse)}.")
        if self.reversed:
            rivals = join_words(self.reversed)
            sentences.append(f"It depends on the criterion how the control, {self.control}, does against {rivals}.")
        if self.undecided:
            sentences.append(f"No difference from the control is established for {join_words(self.undecided)}.")
        return [*sentences, "The rivals were not tested against each other."]
