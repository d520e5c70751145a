"""The networks behind `atlas`'s values: fitted to measurements, or to a teacher."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import torch

from engine.data.glasses import Glasses
from engine.data.sciglass_values import MEASURED
from engine.models.atlas import with_atomic_mass
from engine.models.features import coordinates, features, log_atomic_mass
from engine.models.physics import LATENTS, scaled_properties
from engine.models.trainer import Loss, Schedule, Weights, ensemble_outputs, train_ensemble
from engine.properties import MAIN_KEYS

_SHARE_GAIN = 4.0  # shares are not standardised, which would blow rare elements up
_KINK = 0.01  # in standard deviations: the loss is quadratic below this, and absolute above
_OUTLIER = 0.5  # and logarithmic beyond this, so that wrong records pull little
_COPIES_PER_REPEAT = 12
_UNMEASURED_LATENTS = ("poisson_ratio", "fragility", "melt_limit")  # each passes through a tanh


def dense_atoms(glasses: Glasses) -> np.ndarray:
    return glasses.atom_fractions().astype(np.float32).toarray()


def scaled_targets(glasses: Glasses) -> np.ndarray:
    """(n_glasses, len(MEASURED)), on each property's scale and NaN where not measured."""
    return np.column_stack([row.to_scale(glasses.records[key].to_numpy()) for key, row in MEASURED.items()])


def with_repeats(glasses: Glasses, rows: np.ndarray) -> np.ndarray:
    """A glass that hundreds of records describe, such as fused silica, is shown more often."""
    return np.repeat(rows, 1 + glasses.records["copies"].to_numpy()[rows] // _COPIES_PER_REPEAT)


@dataclass(frozen=True, eq=False)
class Workbench:
    """The scalings that every network of one training run shares, and its device and random numbers."""

    known: np.ndarray  # the element columns that are inputs
    input_centre: np.ndarray
    input_gain: np.ndarray
    latent_centre: np.ndarray
    latent_spread: np.ndarray
    device: torch.device
    generator: torch.Generator

    @classmethod
    def for_data(cls, glasses: Glasses, device: torch.device, seed: int) -> Self:
        atoms, targets = dense_atoms(glasses), scaled_targets(glasses)
        known = np.flatnonzero((atoms > 0).sum(axis=0) >= 3)
        raw = features(coordinates(atoms), known)
        gain = 1 / np.maximum(raw.std(axis=0), 0.05)
        gain[: 2 * len(known)] = _SHARE_GAIN
        centre, spread = np.zeros(len(LATENTS), np.float32), np.full(len(LATENTS), 0.5, np.float32)
        for index, key in enumerate(LATENTS):
            if key not in _UNMEASURED_LATENTS:
                column = targets[:, list(MEASURED).index(key)] - (key == "density") * log_atomic_mass(atoms)
                centre[index], spread[index] = np.nanmean(column), np.nanstd(column)
        return cls(known, raw.mean(axis=0), gain, centre, spread, device, torch.Generator().manual_seed(seed))

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.tensor(array, dtype=torch.float32, device=self.device)

    def inputs(self, atoms: np.ndarray) -> torch.Tensor:
        parts = (
            features(coordinates(part), self.known) for part in np.array_split(atoms, len(atoms) // 8192 + 1)
        )
        return torch.cat([self.tensor((part - self.input_centre) * self.input_gain) for part in parts])

    def outputs(self, weights: Weights, atoms: np.ndarray) -> np.ndarray:
        return ensemble_outputs(weights, self.inputs(atoms)).numpy()

    def outputs_by_fold(self, weights: Weights, atoms: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Each glass's outputs by the member whose number is its fold."""
        outputs = np.empty((len(atoms), weights["output.bias"].shape[-1]), np.float32)
        for fold in np.unique(folds):
            member = {name: value[fold, None] for name, value in weights.items()}
            outputs[folds == fold] = self.outputs(member, atoms[folds == fold])[0]
        return outputs

    def latents(self, outputs: np.ndarray, atoms: np.ndarray) -> np.ndarray:
        return with_atomic_mass(outputs * self.latent_spread + self.latent_centre, log_atomic_mass(atoms))

    def train(
        self,
        atoms: np.ndarray,
        n_outputs: int,
        rows: Sequence[np.ndarray],
        loss: Loss,
        plan: Schedule,
        label: str,
    ) -> Weights:
        return train_ensemble(self.inputs(atoms), n_outputs, rows, loss, plan, self.generator, label)

    def export(self, weights: Weights, centre: np.ndarray, spread: np.ndarray) -> dict[str, np.ndarray]:
        """A lone member for NumPy, with the scalings folded into its first and last layers."""
        layers = {name: value[0].cpu().numpy().copy() for name, value in weights.items()}
        layers["input.weight"] *= self.input_gain[:, None]
        layers["input.bias"] -= self.input_centre @ layers["input.weight"]
        layers["output.weight"] *= spread
        layers["output.bias"] = (layers["output.bias"] * spread + centre).astype(np.float32)
        return layers


def _soft_absolute(errors: torch.Tensor) -> torch.Tensor:
    return (errors.square() + _KINK**2).sqrt()


def _importance(key: str) -> float:
    if key in MAIN_KEYS:
        return 1.0
    # One viscosity record fills many columns.
    return 0.12 if "viscosity" in key or MEASURED[key].log_viscosity is not None else 0.4


def fit_measurements(
    bench: Workbench, glasses: Glasses, rows: Sequence[np.ndarray], plan: Schedule, label: str
) -> Weights:
    """One member for each entry of `rows`."""
    atoms, targets = dense_atoms(glasses), scaled_targets(glasses)
    keys, present = list(MEASURED), np.isfinite(targets)
    rarity = (np.maximum(present.sum(axis=0), 5000) / 50_000) ** -0.25
    pull = bench.tensor(present * rarity * [_importance(key) for key in keys])
    goal = bench.tensor(np.nan_to_num(targets))
    goal_spread = bench.tensor(pd.DataFrame(targets).std().fillna(1).to_numpy())  # a column may be empty
    centres = bench.tensor(bench.latents(np.zeros((len(atoms), len(LATENTS))), atoms))
    spread = bench.tensor(bench.latent_spread)

    def loss(outputs: torch.Tensor, batch: torch.Tensor) -> torch.Tensor:
        errors = (
            scaled_properties(outputs * spread + centres[batch], keys, torch) - goal[batch]
        ) / goal_spread
        return (_OUTLIER * torch.log1p(_soft_absolute(errors) / _OUTLIER) * pull[batch]).sum() / batch.shape[
            1
        ]

    return bench.train(atoms, len(LATENTS), [with_repeats(glasses, own) for own in rows], loss, plan, label)


def distil(
    bench: Workbench, atoms: np.ndarray, outputs: np.ndarray, pull: np.ndarray, plan: Schedule, label: str
) -> Weights:
    """One network that gives a teacher's `outputs`, each weighted by `pull`."""
    goal, weight = bench.tensor(outputs), bench.tensor(pull)

    def loss(own: torch.Tensor, batch: torch.Tensor) -> torch.Tensor:
        return (_soft_absolute(own - goal[batch]) * weight[batch]).sum() / batch.shape[1]

    return bench.train(atoms, outputs.shape[1], [np.arange(len(atoms))], loss, plan, label)
