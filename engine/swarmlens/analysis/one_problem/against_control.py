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
    # The leader and the other side of each pair in which that other side may have had a smaller budget.
    unfair_leads: list[tuple[str, str]] = field(default_factory=list)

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
        sentences += self._sentences_on_unfair_leads()
        if self.undecided:
            sentences.append(f"No difference from the control is established for {join_words(self.undecided)}.")
        return [*sentences, "The rivals were not tested against each other."]

    def _sentences_on_unfair_leads(self) -> list[str]:
        """Say who is ahead of the control and who is behind it, where no winner may be named."""
        ahead = [leader for leader, other in self.unfair_leads if other == self.control]
        behind = [other for leader, other in self.unfair_leads if leader == self.control]
        sentences = []
        if ahead:
            verb = "is" if len(ahead) == 1 else "are"
            sentences.append(f"{join_words(ahead)} {verb} ahead of the control, {self.control}.")
        if behind:
            sentences.append(f"The control, {self.control}, is ahead of {join_words(behind)}.")
        return sentences
