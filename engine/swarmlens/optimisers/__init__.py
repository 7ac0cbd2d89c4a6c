"""The optimisers. To add one, write its kernel to the contract in `state.py` and give it an entry in OPTIMISERS."""

from collections.abc import Callable
from dataclasses import dataclass

from swarmlens.compiling import kernel
from swarmlens.optimisers import spso2011
from swarmlens.optimisers.state import advance_signature


@dataclass(frozen=True)
class Optimiser:
    label: str
    advance: Callable[..., int]

    @property
    def compiled(self) -> Callable[..., int]:
        return kernel(self.advance, advance_signature())


OPTIMISERS = {"spso2011": Optimiser("SPSO 2011", spso2011.advance)}
