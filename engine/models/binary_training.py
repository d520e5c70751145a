"""Trains an ensemble of blind or informed networks by the protocol of Maier et al.

The gradients are written out: at a batch of 8, autograd's bookkeeping costs more than the arithmetic.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch

from engine.models.binary_networks import GROUPS, Inputs, Stacks, layers_of, outputs, weight_shapes
from engine.models.optimisers import MemberAdam, Packed, Weights
from engine.models.training_loop import Batching, train_members

_relu_backward = torch.ops.aten.threshold_backward.default
_VALIDATION_BATCH = 64


@dataclass(frozen=True)
class Protocol:
    members: int = 50
    validation_share: float = 0.2
    batch_size: int = 8
    rate: float = 1e-3
    weight_decay: float = 1e-5
    most_epochs: int = 1000
    halve_after: int = 50  # epochs without a better validation error
    stop_after: int = 100


@dataclass(frozen=True, eq=False)
class Trained:
    weights: dict[str, np.ndarray]  # of each member's best epoch
    validation_rows: np.ndarray  # (n_members, n_rows)
    epochs: np.ndarray  # how many each member ran


def initial_weights(stacks: Stacks, generator: torch.Generator) -> Weights:
    """One network's, drawn as `torch.nn.Linear` draws them."""
    shapes = weight_shapes(stacks)
    return {
        name: (2 * torch.rand(shape, generator=generator) - 1)
        / shapes[name.replace("bias", "weight")][0] ** 0.5
        for name, shape in shapes.items()
    }


class Members:
    """The networks of one ensemble with their data. The loss is the mean squared error."""

    def __init__(self, weights: Weights, inputs: Inputs, targets: np.ndarray, device: torch.device) -> None:
        def tensor(array: np.ndarray | torch.Tensor) -> torch.Tensor:
            return torch.as_tensor(array, dtype=torch.float32, device=device)

        self.device = device
        self.weights = Packed({name: tensor(value) for name, value in weights.items()})
        self.gradients = self.weights.filled(0)
        self._glasses = {name: tensor(array) for name, array in inputs.glasses.items()}
        self._absent = {group: tensor(array) for group, array in inputs.absent.items()}
        self._targets = tensor(targets[:, None])
        self._layer_inputs: dict[str, list[torch.Tensor]] = {}
        self.find_layers()

    def find_layers(self) -> None:
        """Call again when members have been dropped."""
        stacks = {name.split(".")[0] for name in self.weights.named}
        self._layers = {stack: layers_of(self.weights.named, stack) for stack in stacks}
        self._layer_gradients = {stack: layers_of(self.gradients.named, stack) for stack in stacks}

    def errors(self, rows: torch.Tensor) -> tuple[torch.Tensor, Inputs]:
        """(n_members, batch, 1), and what the networks read."""
        flat = rows.flatten()

        def gather(table: torch.Tensor) -> torch.Tensor:
            return table.index_select(0, flat).view(*rows.shape, *table.shape[1:])

        batch = Inputs({name: gather(table) for name, table in self._glasses.items()}, self._absent)
        return outputs(self._forward, batch, torch).sub_(gather(self._targets)), batch

    def backpropagate(self, rows: torch.Tensor) -> None:
        errors, batch = self.errors(rows)
        slopes = self._backward("property", errors.mul_(2 / rows.shape[1]))
        if not batch.informed:
            return
        slopes = torch.bmm(slopes, self._layers["property"][0][0].mT)
        sizes = [len(batch.absent[group]) for group in GROUPS]
        for group, of_sum in zip(GROUPS, slopes.split_with_sizes(sizes, dim=2), strict=True):
            of_absent = torch.bmm(batch.glasses[f"{group}.rest"].mT, of_sum)
            of_own = torch.stack([of_sum] * batch.glasses[f"{group}.own"].shape[2], dim=2).flatten(1, 2)
            self._backward(group, torch.cat([of_absent, of_own], dim=1))

    def _forward(self, stack: str, values: torch.Tensor) -> torch.Tensor:
        seen = self._layer_inputs[stack] = []
        for weight, bias in self._layers[stack]:
            seen.append(values.relu_() if seen else values)
            if bias is None:  # a single output, for which bmm is slow
                values = (values * weight.mT).sum(dim=2, keepdim=True)
            else:
                values = torch.baddbmm(bias, values, weight)
        return values

    def _backward(self, stack: str, slopes: torch.Tensor) -> torch.Tensor:
        """From the loss's slopes at the stack's outputs to those at its first layer's outputs."""
        for number, values in reversed(list(enumerate(self._layer_inputs[stack]))):
            weight, (of_weight, of_bias) = (
                self._layers[stack][number][0],
                self._layer_gradients[stack][number],
            )
            if of_bias is None:
                torch.sum(values * slopes, dim=1, out=of_weight.squeeze(2))
                slopes = _relu_backward(slopes * weight.mT, values, 0)
                continue
            torch.bmm(values.mT, slopes, out=of_weight)
            torch.sum(slopes, dim=1, keepdim=True, out=of_bias)
            if number:
                slopes = _relu_backward(torch.bmm(slopes, weight.mT), values, 0)
        return slopes


class Patience:
    """The stopping rule. Each member's own validation error halves its rate, and later stops it."""

    def __init__(self, network: Members, optimiser: MemberAdam, rows: np.ndarray, protocol: Protocol) -> None:
        self._network, self._optimiser, self._protocol = network, optimiser, protocol
        self._rows = torch.as_tensor(rows, device=network.device)
        self._lowest, self._waited = np.full(len(rows), np.inf), np.zeros(len(rows), int)
        self.epochs = np.zeros(len(rows), int)
        self.best = {name: value.clone() for name, value in network.weights.named.items()}

    def __call__(self, members: np.ndarray) -> np.ndarray:
        batches = self._rows[self._index(members)].split(_VALIDATION_BATCH, dim=1)
        errors = torch.cat([self._network.errors(rows)[0] for rows in batches], dim=1)
        losses = errors.square().mean(dim=(1, 2)).cpu().numpy()
        better = losses < self._lowest[members]
        self._lowest[members[better]] = losses[better]
        waited = self._waited[members] = np.where(better, 0, self._waited[members] + 1)
        self.epochs[members] += 1
        if better.any():
            numbers, places = self._index(members[better]), self._index(np.flatnonzero(better))
            for name, value in self._network.weights.named.items():
                self.best[name].index_copy_(0, numbers, value.index_select(0, places))
        if (stalled := ~better & (waited % self._protocol.halve_after == 0)).any():
            self._optimiser.halve_rates(self._index(np.flatnonzero(stalled)))
        if not (going := waited < self._protocol.stop_after).all():
            self._optimiser.keep(self._index(np.flatnonzero(going)))
            self._network.find_layers()
        return members[going]

    def _index(self, positions: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(positions, device=self._network.device)


@contextmanager
def denormals_flushed() -> Iterator[None]:
    """Weight decay drives unused weights towards zero, and a CPU is slow on the last stretch."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def train_binary_ensemble(
    stacks: Stacks,
    inputs: Inputs,
    targets: np.ndarray,
    protocol: Protocol,
    device: torch.device,
    seed: int,
    label: str = "",
) -> Trained:
    """Members start from the same weights, and each has its own split into training and validation rows."""
    generator = torch.Generator().manual_seed(seed)
    start = {
        name: value.expand(protocol.members, -1, -1)
        for name, value in initial_weights(stacks, generator).items()
    }
    orders = np.stack(
        [torch.randperm(len(targets), generator=generator).numpy() for _ in range(protocol.members)]
    )
    validation, training = np.hsplit(orders, [round(protocol.validation_share * len(targets))])
    n_rows = training.shape[1]
    batching = Batching(protocol.batch_size, n_rows, protocol.most_epochs * -(-n_rows // protocol.batch_size))
    with denormals_flushed(), torch.inference_mode():
        network = Members(start, inputs, targets, device)
        optimiser = MemberAdam(network.weights, network.gradients, protocol.rate, protocol.weight_decay)
        patience = Patience(network, optimiser, validation, protocol)
        train_members(network, optimiser, patience, list(training), batching, generator, label)
    return Trained(
        {name: value.cpu().numpy() for name, value in patience.best.items()}, validation, patience.epochs
    )
