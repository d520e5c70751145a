"""The networks of the uncertainty study: a deep kernel's two features, and the plain baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from engine.models.kiss_gp import SQUASH, learned_features, network_inputs, widened
from engine.models.trainer import Loss, Schedule, train_ensemble

Network = dict[str, np.ndarray]  # half precision, members on the first axis

_BATCHES_PER_EPOCH = 20  # for every property, so that a weight decay means the same in each
_KINK = 0.1  # in standard deviations: errors count squared below this and linearly above, as outliers abound
_ANCHOR = 0.2
# The GP that each batch is fitted with, on a coarse grid. `GridGP` fits its own settings afterwards.
_NODES, _LENGTH, _SIGNAL, _NOISE = 5, 0.8, 4.0, 0.05


def plain_loss(targets: torch.Tensor) -> Loss:
    def loss(outputs: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        return len(rows) * torch.nn.functional.huber_loss(outputs[..., 0], targets[rows], delta=_KINK)

    return loss


def marginal_loss(targets: torch.Tensor) -> Loss:
    """Each batch's negative log marginal likelihood under an RBF kernel on the two features.

    A little of `plain_loss` ties the first feature to the property: all features start equal, where the
    likelihood has no slope.
    """
    nodes, anchor = torch.linspace(-1, 1, _NODES, device=targets.device), plain_loss(targets)
    identity = torch.eye(_NODES**2, device=targets.device)

    def to_nodes(places: torch.Tensor) -> torch.Tensor:
        return torch.exp(-0.5 * ((places[..., None] - nodes) / _LENGTH) ** 2)

    whitening = torch.linalg.inv(torch.linalg.cholesky(to_nodes(nodes))).T

    def loss(outputs: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        measured = targets[rows]
        noise = _NOISE * ((outputs[..., 0].detach() - measured).abs() / _KINK).clamp(min=1)
        along, across = (to_nodes(torch.tanh(outputs / SQUASH)) @ whitening).unbind(-2)
        basis = ((along * (_SIGNAL / noise[..., None]).sqrt())[..., None] * across[..., None, :]).flatten(-2)
        factor = torch.linalg.cholesky_ex(basis.mT @ basis + identity).L
        projected = basis.mT @ (measured / noise.sqrt())[..., None]
        explained = torch.linalg.solve_triangular(factor, projected, upper=False).square().sum() / 2
        volume = factor.diagonal(dim1=-2, dim2=-1).log().sum()
        return (volume - explained) * _NOISE / rows.shape[1] + _ANCHOR * anchor(outputs, rows)

    return loss


@dataclass(frozen=True)
class Recipe:
    width: int
    depth: int
    epochs: float
    rate: float
    weight_decay: float


@dataclass(frozen=True, eq=False)
class Problem:
    """One property's glasses outside the test set."""

    fractions: np.ndarray  # (n_glasses, n_components)
    values: np.ndarray
    validation: np.ndarray  # (n_folds, n_glasses): whether a fold holds a glass out
    device: torch.device
    seed: int

    @cached_property
    def centre(self) -> np.ndarray:
        return self.fractions.mean(axis=0)

    @cached_property
    def inputs(self) -> np.ndarray:
        return network_inputs(self.fractions, self.centre)

    @cached_property
    def targets(self) -> np.ndarray:
        return (self.values - self.values.mean()) / self.values.std()

    def in_units(self, standardised: np.ndarray) -> np.ndarray:
        return self.values.mean() + self.values.std() * standardised

    def train(
        self, loss: Callable[[torch.Tensor], Loss], recipe: Recipe, held_out: Sequence[np.ndarray], label: str
    ) -> Network:
        """A member for each mask in `held_out`, trained on the other glasses."""
        rows = [np.flatnonzero(~mask) for mask in held_out]
        batch_size = max(1, min(map(len, rows)) // _BATCHES_PER_EPOCH)
        schedule = Schedule(
            recipe.width, recipe.depth, recipe.epochs, batch_size, recipe.rate, recipe.weight_decay
        )
        inputs, targets = (
            torch.tensor(array, dtype=torch.float32, device=self.device)
            for array in (self.inputs, self.targets)
        )
        generator = torch.Generator().manual_seed(self.seed)
        weights = train_ensemble(inputs, 2, rows, loss(targets), schedule, generator, label)
        return {name: value.half().cpu().numpy() for name, value in weights.items()}

    def features(self, network: Network) -> np.ndarray:
        """As they are served, rounding included: (n_members, n_glasses, 2)."""
        return learned_features(widened(network), self.inputs)
