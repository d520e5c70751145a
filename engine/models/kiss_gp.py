"""`kiss-gp` as served: for each property, a mixture of five deep-kernel GPs, read from their caches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.chemistry.composition import Compositions
from engine.models.features import soft_root
from engine.models.grid_interpolation import from_caches
from engine.models.network import forward
from engine.models.per_property import Answer, PerProperty
from engine.models.protocol import SIGMAS_IN_INTERVAL
from engine.models.surroundings import array_group

SQUASH = 3.0  # features are tanh(output / SQUASH), so that ±3σ fills three quarters of the grid
_INPUT_GAIN = 15.0  # not standardised, which would blow rare components up
_TILE = 128  # rows that stay in the processor's cache from layer to layer
_GLASSES_AT_ONCE = 1024
_MOST_NAMED = 3


def network_inputs(fractions: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Mole fractions and their roots, each less its value at the mean composition `centre`."""
    return _INPUT_GAIN * np.hstack([fractions - centre, soft_root(fractions) - soft_root(centre)])


def widened(network: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Weights are stored in half precision. In single, BLAS rounds a glass by its place in the batch."""
    return {name: weights.astype(float) for name, weights in network.items()}


def learned_features(network: Mapping[str, np.ndarray], inputs: np.ndarray) -> np.ndarray:
    """(n_members, n_glasses, 2), each between -1 and 1."""
    outputs = [forward(network, inputs[start : start + _TILE]) for start in range(0, len(inputs), _TILE)]
    return np.tanh(np.concatenate(outputs, axis=1) / SQUASH)


def fractions_of(glasses: Compositions, components: Sequence[str]) -> np.ndarray:
    """(n_glasses, n_components). The glasses' other components are left out."""
    return glasses.moles @ np.equal.outer(np.array(glasses.components), np.array(components))


@dataclass(frozen=True, eq=False)
class Posterior:
    """In the property's unit. `means` and `variances` are each member's, (n_members, n_glasses)."""

    means: np.ndarray
    variances: np.ndarray
    noise: float

    @property
    def mean(self) -> np.ndarray:
        return self.means.mean(axis=0)

    @property
    def model_sigma(self) -> np.ndarray:
        """The GPs' own variance, and how far they disagree."""
        return np.sqrt(self.variances.mean(axis=0) + self.means.var(axis=0))

    @property
    def sigma(self) -> np.ndarray:
        """Of a new measurement."""
        return np.hypot(self.model_sigma, self.noise)


class Mixture:
    """One property's model. Nothing in it grows with the number of training glasses."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.components = tuple(arrays["components"].tobytes().decode().split())
        self.noise = float(arrays["noise"].item())
        self._centre = arrays["centre"]
        self._network = widened(array_group(arrays, "network"))
        self._means, self._roots = arrays["means"].astype(float), arrays["roots"] * arrays["root_scale"]

    def features(self, fractions: np.ndarray) -> np.ndarray:
        return learned_features(self._network, network_inputs(fractions, self._centre))

    def posterior(self, glasses: Compositions, with_variances: bool = True) -> Posterior:
        """NaN for a glass that holds a component outside the selection."""
        means, variances = np.full((2, len(self._means), len(glasses)), np.nan)
        answered = np.flatnonzero(~self._lacking(glasses).any(axis=1))
        roots = self._roots if with_variances else self._roots[..., :0]
        for start in range(0, len(answered), _GLASSES_AT_ONCE):
            rows = answered[start : start + _GLASSES_AT_ONCE]
            features = self.features(fractions_of(glasses.take(rows), self.components))
            means[:, rows], variances[:, rows] = from_caches(features, self._means, roots)
        return Posterior(means, variances, self.noise)

    def answer(self, glasses: Compositions) -> Answer:
        posterior = self.posterior(glasses)
        return Answer(posterior.mean, SIGMAS_IN_INTERVAL * posterior.sigma, self._reasons(glasses))

    def _lacking(self, glasses: Compositions) -> np.ndarray:
        return (glasses.moles > 0) & np.array([name not in self.components for name in glasses.components])

    def _reasons(self, glasses: Compositions) -> np.ndarray:
        lacking, reasons = self._lacking(glasses), np.full(len(glasses), "", object)
        rows, columns = np.flatnonzero(lacking.any(axis=1)), np.flatnonzero(lacking.any(axis=0))
        if len(rows):
            names = np.array(glasses.components)[columns]
            kinds, kind_of_row = np.unique(lacking[np.ix_(rows, columns)], axis=0, return_inverse=True)
            reasons[rows] = np.array([_reason(names[kind].tolist()) for kind in kinds], object)[kind_of_row]
        return reasons


def _reason(names: list[str]) -> str:
    others = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
    return f"The components selected for this property lack {', '.join(names[:_MOST_NAMED])}{others}."


class KissGP(PerProperty):
    @cached_property
    def mixtures(self) -> dict[str, Mixture]:
        return {key: Mixture(array_group(self._arrays, key)) for key in self.keys}

    def _answers(self, glasses: Compositions, keys: Sequence[str]) -> list[Answer]:
        return [self.mixtures[key].answer(glasses) for key in keys]
