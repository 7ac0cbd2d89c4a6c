"""Runs that are made in other processes, a piece at a time. A worker is sent a recipe, and compiles for itself."""

import heapq
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import cloudpickle

from swarmlens.base.errors import InputError, RunError
from swarmlens.optimisers.optimiser import Outcome, RunInProgress
from swarmlens.recipes.attachments import Attachments
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.origin import this_platform, this_version
from swarmlens.running.batch import Batch
from swarmlens.running.job import Job
from swarmlens.running.setup import Setup
from swarmlens.running.single_run import whole_run

PIECE_SECONDS = 0.5


class Chunk(NamedTuple):
    """Runs `first` to `last` of a batch."""

    first: int
    batch: int
    last: int


class ChunkResult(NamedTuple):
    outcomes: list[Outcome]  # of the piece's first runs
    failure: str | None  # why the next of them has none
    seconds: float
    remarks: set[str]
    probe: tuple[float, ...]
    platform: str


class RemoteJob(Job):
    """It can only be completed. A kind of worker says how pieces are sent and collected."""

    def __init__(self, batches: Sequence[Batch], goals: Sequence[int]) -> None:
        super().__init__(batches, goals)
        self._sizes = [1] * len(batches)  # runs in a piece; they follow the measured speed
        self._unsent: list[Chunk] = []  # a heap
        by_code = {_code(batch): batch.setup.attachments for batch in batches}
        packed = {code: cloudpickle.dumps(attachments) for code, attachments in by_code.items()}
        self.packed: list[bytes] = [packed[_code(batch)] for batch in batches]  # each batch's attachments

    def _has_room(self, sent: int) -> bool:
        raise NotImplementedError

    def _send(self, piece: Chunk) -> None:
        raise NotImplementedError

    def _collect(self) -> Iterator[tuple[Chunk, ChunkResult | None]]:
        """The pieces that end within a moment. None for one that the kind of worker has dealt with itself."""
        raise NotImplementedError

    def _make_runs(self, watch: Callable[[], object]) -> None:
        self._is_wanted, sent = True, 0
        for index, batch in enumerate(self.batches):
            self._put_back(Chunk(batch.count + 1, index, self.goals[index]))
        while sent or (self._unsent and self.running):
            while self._unsent and self.running and self._has_room(sent):
                first, index, last = heapq.heappop(self._unsent)
                if (last := min(last, self.goals[index])) >= first and not self.batches[index].error:
                    piece = Chunk(first, index, min(last, first + self._sizes[index] - 1))
                    self._put_back(Chunk(piece.last + 1, index, last))
                    self._send(piece)
                    sent += 1
            for piece, flown in self._collect():
                sent -= 1
                if flown:
                    self._take_in(piece, flown)
            watch()

    def _put_back(self, piece: Chunk) -> None:
        if piece.first <= piece.last:
            heapq.heappush(self._unsent, piece)

    def _take_in(self, piece: Chunk, flown: ChunkResult) -> None:
        batch = self.batches[piece.batch]
        self._sizes[piece.batch] = max(1, int(len(flown.outcomes) * min(8, PIECE_SECONDS / flown.seconds)))
        self.platforms.add(flown.platform)
        batch.setup.remarks |= flown.remarks
        batch.setup.probe = flown.probe
        for number, outcome in enumerate(flown.outcomes, piece.first):
            batch.finish(number, outcome)
        if flown.failure:
            batch.error = batch.error or RunError(flown.failure)


def _code(batch: Batch) -> tuple[str | None, ...]:
    recipe = batch.setup.recipe
    return recipe.bits_sha256, recipe.function, recipe.optimiser_code


@lru_cache(64)
def unpack(attachments: bytes) -> Attachments:
    return pickle.loads(attachments)  # from the user's own program


def run_chunk(
    version: str,
    recipe: str,
    attachments: bytes,
    piece: Chunk,
    begun: Callable[[int, RunInProgress], object] | None = None,
) -> ChunkResult:
    """A worker's part."""
    if version != this_version():
        raise InputError(f"A worker has swarmlens {this_version()}, but this sweep runs on {version}.")
    setup, outcomes, failure = Setup(Recipe.from_json(recipe), unpack(attachments)), [], None
    began = time.perf_counter()
    try:
        for number in range(piece.first, piece.last + 1):
            outcomes.append(whole_run(setup, number, begun))
    except InputError as error:
        failure = str(error)
    return ChunkResult(
        outcomes, failure, time.perf_counter() - began + 1e-9, setup.remarks, setup.probe, this_platform()
    )
