"""An atlas in words and tables."""

from swarmlens.analysis.atlas.atlas import Atlas
from swarmlens.display.reports.document import Block, Paragraph


def summary(atlas: Atlas) -> list[Block]:
    """Return how many optimisers each check flags."""
    return [Paragraph(str(atlas.flag_counts()))]
