"""The optimisers. To add one, write its kernel to the contract in `state.py` and give it an entry in OPTIMISERS."""

from collections.abc import Callable
from dataclasses import dataclass

from swarmlens.compiling import kernel
from swarmlens.optimisers import spso2007, spso2011, uniform
from swarmlens.optimisers.state import advance_signature


@dataclass(frozen=True)
class Optimiser:
    label: str
    advance: Callable[..., int]
    ignores: tuple[str, ...] = ()  # the settings that have no effect on it

    @property
    def compiled(self) -> Callable[..., int]:
        return kernel(self.advance, advance_signature())


OPTIMISERS = {
    "spso2011": Optimiser("SPSO 2011", spso2011.advance),
    "spso2007": Optimiser("SPSO 2007", spso2007.advance, ("radius",)),
    "random": Optimiser("Random search", uniform.advance, ("radius", "confinement", "k", "link_probability", "w", "c")),
}
