"""The one training loop. Members are the first axis of every weight, so they train as one network."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch

from engine.models.progress import with_progress

Step = Callable[[torch.Tensor], None]  # takes each member's rows, (n_members, batch)


class Network(Protocol):
    @property
    def device(self) -> torch.device: ...

    def backpropagate(self, rows: torch.Tensor) -> None:
        """Leave the gradient of each member's loss on its rows where the optimiser finds it."""


class Optimiser(Protocol):
    @property
    def replayable(self) -> bool:
        """Whether all that changes between steps lies in tensors, as a CUDA graph needs."""

    def step(self) -> None: ...


# Called after each epoch with the numbers of the members in training. It returns those that go on,
# and has by then dropped the others from the network and the optimiser.
StoppingRule = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Batching:
    batch_size: int
    rows_per_epoch: int
    most_steps: int


def train_members(
    network: Network,
    optimiser: Optimiser,
    stopping_rule: StoppingRule,
    member_rows: Sequence[np.ndarray],
    batching: Batching,
    generator: torch.Generator,
    label: str,
) -> None:
    """Train each member on its own rows, shuffled anew for every epoch."""

    def eager_step(rows: torch.Tensor) -> None:
        network.backpropagate(rows)
        optimiser.step()

    graphs = optimiser.replayable and network.device.type == "cuda"
    step = Replayed(eager_step) if graphs else eager_step
    members = np.arange(len(member_rows))
    steps_per_epoch = -(-batching.rows_per_epoch // batching.batch_size)
    epochs = range(batching.most_steps, 0, -steps_per_epoch)
    with _side_stream(graphs):
        for steps_left in with_progress(epochs, label):
            epoch = _shuffled(
                [member_rows[own] for own in members.tolist()], batching.rows_per_epoch, generator
            )
            for rows in epoch.to(network.device).split(batching.batch_size, dim=1)[:steps_left]:
                step(rows)
            before, members = len(members), stopping_rule(members)
            if not len(members):
                break
            if graphs and len(members) < before:
                step = Replayed(eager_step)  # the weights have moved to smaller tensors


def _shuffled(member_rows: Sequence[np.ndarray], n_rows: int, generator: torch.Generator) -> torch.Tensor:
    orders = [torch.as_tensor(rows)[torch.randperm(len(rows), generator=generator)] for rows in member_rows]
    return torch.stack([order[:n_rows] for order in orders])


class Replayed:
    """A step as one CUDA graph per batch shape: a small network's time goes into launching kernels."""

    def __init__(self, step: Step) -> None:
        self._step = step
        self._graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, torch.Tensor]] = {}

    def __call__(self, rows: torch.Tensor) -> None:
        if rows.shape in self._graphs:
            graph, recorded_rows = self._graphs[rows.shape]
            recorded_rows.copy_(rows)
            graph.replay()
            return
        graph, recorded_rows = self._graphs[rows.shape] = torch.cuda.CUDAGraph(), rows.contiguous().clone()
        self._step(recorded_rows)  # this batch's real step, which also warms up cuBLAS
        with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
            self._step(recorded_rows)  # recorded, not run


@contextmanager
def _side_stream(wanted: bool) -> Iterator[None]:
    """The default stream cannot be recorded."""
    if not wanted:
        yield
        return
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        yield
    stream.synchronize()
